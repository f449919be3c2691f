"""Proves a custom game's formula over a stretch of the parameter, from its own reading of the rules."""

from dataclasses import dataclass

from oddsbook.check.parametric.graphs import ProvedPlay, prove_play, require_chances, require_totals, take
from oddsbook.check.parametric.signs import Proved, Signs
from oddsbook.config.formula import Request
from oddsbook.exact.addresses import name_in
from oddsbook.exact.algebraic import Algebraic
from oddsbook.exact.rational import to_fmpq
from oddsbook.families.custom.parametric.keys import VALUES
from oddsbook.families.custom.parametric.model import CustomModel, custom_model
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.features import Namer, in_words
from oddsbook.model.parametric import ParametricGraph, Steps, Vector, Witness
from oddsbook.model.parametric_totals import unfolded


def _choices(graph: ParametricGraph, state: int, player: int, plan: Vector) -> str:
    """What one of two players who choose at once may pick."""
    menu, grid = graph.menus[state], graph.grid(state)
    moves = grid[0] if player else [row[0] for row in grid]
    pairs = [menu.names[move] for move, chance in zip(moves, plan[1:], strict=True) if chance]
    names = [in_words(pair[menu.choosers.index(player)]) for pair in pairs if isinstance(pair, tuple)]
    return names[0] if len(names) == 1 else "a mix of " + ", ".join(names[:-1]) + " and " + names[-1]


@dataclass(frozen=True)
class CustomProver:
    spec: CustomSpec
    request: Request
    model: CustomModel

    @property
    def depends_on_strategy(self) -> bool:
        has_choices = any(menu.choosers for menu in self.model.graph.menus)
        return has_choices and not name_in(VALUES, self.request.of)

    def is_singular(self, point: Algebraic) -> bool:
        """The ends count, since comparisons in the rules were settled for the inside of the interval."""
        graph = self.model.graph
        return (
            point.rational in (to_fmpq(self.request.low), to_fmpq(self.request.high))
            or any(point.is_root_of(chance.top) for chance in graph.chances)
            or any(point.is_root_of(reward.bottom) for reward in graph.rewards)
        )

    def _in_words(self, play: ProvedPlay, policy: list[int]) -> dict[str, str]:
        graph, namer, words = self.model.graph, Namer.of(self.spec.source), {}
        for state in unfolded(0, play.steps.__getitem__)[0]:
            menu = graph.menus[state]
            for player in menu.choosers:
                who = f"{graph.players[player]} at" if graph.players else "At"
                words[f"{who} {namer.words(graph.states[state])}"] = (
                    _choices(graph, state, player, play.plans[state][player])
                    if state in play.plans
                    else in_words(menu.names[policy[state]])
                )
        return words

    def prove(self, witness: Witness, signs: Signs) -> Proved:
        graph, vectors = self.model.graph, iter(witness.vectors)
        require_chances(graph, signs)

        def totals(chain: Steps) -> Vector:
            return require_totals(chain, take(vectors, len(chain)))

        if self.spec.kind == "long_run":
            return Proved(self.model.measure(graph.only_moves, [], totals), {})
        play = prove_play(graph, witness.moves, vectors, signs)
        return Proved(
            self.model.measure(play.steps, play.values, totals), self._in_words(play, witness.moves)
        )


def prover(spec: CustomSpec, request: Request) -> CustomProver:
    return CustomProver(spec, request, custom_model(spec, request))
