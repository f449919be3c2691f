"""Decks whose cards go back. The score is the whole state."""

import heapq

from flint import fmpq, fmpz

from oddsbook.families.stopping.outcomes import Outcomes, RuleResult
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph
from oddsbook.solve.graphs.induction import solve_decisions
from oddsbook.support.arithmetic import ceil_div
from oddsbook.support.progress import Progress

_MOST_STATES_FOR_GENERAL_SOLVER = 10_000


def best_threshold(spec: StoppingSpec) -> int:
    """A draw gains (T - j s) / deck, which only falls as the score s grows."""
    return ceil_div(spec.total_points, spec.jokers)


def _scoring_cards(spec: StoppingSpec) -> tuple[dict[int, int], int]:
    """Their counts, and their number with the jokers. A zero changes nothing, so it is drawn again."""
    return {card: count for card, count in spec.points.items() if card}, spec.deck - spec.points.get(0, 0)


def value(spec: StoppingSpec) -> fmpq:
    threshold = best_threshold(spec)
    if spec.weighted_states > _MOST_STATES_FOR_GENERAL_SOLVER:
        return _raise_the_threshold(spec, [threshold]).value
    cards, deck = _scoring_cards(spec)
    draw = Lottery((spec.jokers, *cards.values()), deck, (0,) * (1 + len(cards)))
    # State 1 is the end of the game, after a stop or a joker.
    graph, number = StateGraph([0, None]), {0: 0}
    for score in graph.states:
        if score is None:
            graph.add_state(NO_MOVES, [])
            continue
        stop = [1], Lottery((1,), 1, (score,))
        if score >= threshold:
            graph.add_state(Menu(("stop",)), [stop])
            continue
        for card in cards:
            if score + card not in number:
                number[score + card] = len(graph.states)
                graph.states.append(score + card)
        targets = [1, *(number[score + card] for card in cards)]
        graph.add_state(Menu(("stop", "draw"), (0,)), [stop, (targets, draw)])
    return solve_decisions(graph).values[0]


def outcomes(spec: StoppingSpec) -> Outcomes:
    return _raise_the_threshold(spec, sorted({*spec.thresholds, best_threshold(spec)}))


def _raise_the_threshold(spec: StoppingSpec, limits: list[int]) -> Outcomes:
    """Move the chance of each score below a limit on to the next scores.

    Chances are integers over one denominator, since reducing fractions would take most of the time.
    """
    threshold, (cards, deck) = best_threshold(spec), _scoring_cards(spec)
    whole = fmpz(deck) ** (limits[-1] // min(cards, default=1) + 1)
    held, scores, busts = {0: whole}, [0], fmpz(0)
    results, stops, ties = {}, None, []
    progress = Progress("points passed", limits[-1])
    for limit in limits:
        while scores and scores[0] < limit:
            score = heapq.heappop(scores)
            share = held.pop(score) // deck
            busts += share * spec.jokers
            for card, count in cards.items():
                if score + card not in held:
                    heapq.heappush(scores, score + card)
                held[score + card] = held.get(score + card, 0) + (share if count == 1 else share * count)
            progress.reached(score)
        total = sum(score * ways for score, ways in held.items())
        results[limit] = RuleResult(fmpq(total, whole), fmpq(busts, whole))
        if limit == threshold:
            ties = [limit] if limit * spec.jokers == spec.total_points and limit in held else []
            if spec.has_distribution:
                stops = {(0, score): fmpq(ways, whole) for score, ways in held.items()}
    return Outcomes(results[threshold].score, threshold, results[threshold].bust, stops, ties, results)
