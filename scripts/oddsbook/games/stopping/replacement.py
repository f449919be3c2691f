"""Decks whose cards go back. The score is the whole state, and the general solver takes it."""

import heapq

from flint import fmpq

from oddsbook.games.stopping.outcomes import Outcomes, RuleResult
from oddsbook.games.stopping.spec import StoppingSpec
from oddsbook.solvers.cycles import Move
from oddsbook.solvers.decision import Decisions


def best_threshold(spec: StoppingSpec) -> int:
    """A draw gains (T - j s) / deck, which only falls as the score s grows."""
    return -(-spec.total_points // spec.jokers)


def _chances(spec: StoppingSpec) -> tuple[dict[int, fmpq], fmpq]:
    """Of each scoring card and of a joker. A zero changes nothing, so it is drawn again."""
    effective = spec.deck - spec.points.get(0, 0)
    return {card: fmpq(n, effective) for card, n in spec.points.items() if card}, fmpq(spec.jokers, effective)


def value(spec: StoppingSpec) -> fmpq:
    chances, _ = _chances(spec)
    scores, number = [0], {0: 0}
    graph: list[list[Move]] = []
    for score in scores:
        graph.append([((), (), fmpq(score))])
        if score < best_threshold(spec):
            for card in chances:
                if score + card not in number:
                    number[score + card] = len(scores)
                    scores.append(score + card)
            graph[-1].append((list(chances.values()), [number[score + card] for card in chances], fmpq(0)))
    return Decisions(graph).values[0]


def outcomes(spec: StoppingSpec) -> Outcomes:
    """Raise the threshold step by step, moving the chance of each score below it on to the next scores."""
    threshold, (chances, joker) = best_threshold(spec), _chances(spec)
    held, scores, bust, mean = {0: fmpq(1)}, [0], fmpq(0), fmpq(0)
    results, stops = {}, {}
    for limit in sorted({*spec.thresholds, threshold}):
        while scores and scores[0] < limit:
            score = heapq.heappop(scores)
            chance = held.pop(score)
            bust, mean = bust + chance * joker, mean - chance * score
            for card, card_chance in chances.items():
                if score + card not in held:
                    held[score + card] = fmpq(0)
                    heapq.heappush(scores, score + card)
                held[score + card] += chance * card_chance
                mean += chance * card_chance * (score + card)
        results[limit] = RuleResult(mean, bust)
        if limit == threshold:
            stops = {(0, score): chance for score, chance in held.items()}
    ties = [threshold] if threshold * spec.jokers == spec.total_points and (0, threshold) in stops else []
    return Outcomes(value(spec), threshold, results[threshold].bust, stops, ties, results)
