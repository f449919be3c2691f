"""A solved game's information sets as a reader meets them: what the player sees, and what they do."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.features import Namer, in_words, spoken
from oddsbook.frontends.rules.part_names import PartNames
from oddsbook.model.behaviour import behaviour_of, own_depths
from oddsbook.model.game_tree import Choice, GameTree
from oddsbook.model.solved_game import SolvedGame

Plays = tuple[tuple[str, Fraction], ...]


@dataclass(frozen=True)
class Part:
    """One thing that a player sees. Its name is empty if the rules give it none."""

    name: str
    value: Hashable

    @property
    def is_blank(self) -> bool:
        return self.value is None or (isinstance(self.value, str | tuple | frozenset) and not self.value)

    @property
    def words(self) -> str:
        value = "none" if self.is_blank else in_words(self.value)
        return f"{self.name}: {value}" if self.name else value


@dataclass(frozen=True)
class Situation:
    """An information set to which the player's own strategy can lead."""

    number: int
    player: int
    parts: tuple[Part, ...]
    # How many decisions the player has made before.
    depth: int
    # What the player saw and chose before, if what they see now does not settle the mix.
    earlier: str
    # Each choice that is made, with its chance.
    plays: Plays
    # The chance that a game comes here.
    chance: Fraction

    @property
    def words(self) -> str:
        return described(self.parts, self.earlier)


def described(parts: Sequence[Part], earlier: str = "", if_blank: str = "nothing yet") -> str:
    """As in "card: king; board: jack". Blank parts go unsaid."""
    said = "; ".join(part.words for part in parts if not part.is_blank) or if_blank
    return f"{said} (earlier, {earlier})" if earlier else said


def _parts(seen: Hashable, names: Sequence[str]) -> tuple[Part, ...]:
    if type(seen) is tuple and seen:
        titles = names if len(names) == len(seen) else [""] * len(seen)
        return tuple(Part(spoken(name), part) for name, part in zip(titles, seen, strict=True))
    return tuple(Part(spoken(name), part) for name, part in Namer(PartNames()).parts(seen).items())


def sight_words(seen: Hashable, names: Sequence[str]) -> str:
    return described(_parts(seen, names))


def _chances_met(solved: SolvedGame, tree: GameTree) -> dict[int, fmpq]:
    reach: dict[int, fmpq] = defaultdict(fmpq, {0: fmpq(1)})
    met: dict[int, fmpq] = defaultdict(fmpq)
    for node in tree.order:
        if node in reach and not tree.graph.is_over(node):
            for turn in tree.turns[node]:
                met[turn.information_set] += reach[node]
            for chance, target, _ in solved.chain.step(node).outcomes():
                reach[target] += reach[node] * chance
    return met


def _memory(tree: GameTree, choice: Choice | None, names: Sequence[str]) -> str:
    steps = []
    while choice:
        known = tree.information_sets[choice[0]]
        steps.append(f"chose {in_words(known.choices[choice[1]])} on seeing {sight_words(known.seen, names)}")
        choice = known.previous
    return ", then ".join(reversed(steps)) or "no decision"


def situations(solved: SolvedGame, names: Sequence[str] = (), only_met: bool = False) -> list[Situation]:
    """`names` are for the parts of a sight that is a plain tuple. `only_met` keeps to this pair's play."""
    tree, behaviour = solved.tree, behaviour_of(solved)
    assert tree
    met, depths = _chances_met(solved, tree), own_depths(tree, behaviour)
    if only_met:
        depths = {number: depth for number, depth in depths.items() if number in met}
    plays: dict[int, Plays] = {}
    by_sight: dict[tuple[int, Hashable], set[Plays]] = defaultdict(set)
    for number in depths:
        player, seen, choices, _ = tree.information_sets[number]
        plays[number] = tuple(
            (in_words(choices[i]), to_fraction(p)) for i, p in sorted(behaviour[number].items())
        )
        by_sight[player, seen].add(plays[number])
    listed = []
    for number, depth in depths.items():
        player, seen, _, previous = tree.information_sets[number]
        earlier = _memory(tree, previous, names) if len(by_sight[player, seen]) > 1 else ""
        chance = to_fraction(met[number])
        listed.append(Situation(number, player, _parts(seen, names), depth, earlier, plays[number], chance))
    return listed
