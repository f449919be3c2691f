"""Words for a game's quantities that fit what its model and its solution turned out to be."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsbook.config.spec import Spec
from oddsbook.exact.quantity import Glossary, Quantity

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution
    from oddsbook.model.solved import Solved

_BEST_PLAY = " under the best play"


def _value(value: Quantity, solved: "Solved", swept: Sequence[object]) -> Quantity:
    """The words must also fit the `swept` values, of which nothing else is known."""
    model, numbers = solved.model, solved.numbers
    first = model.players[0] if model.seats > 1 else None
    # A total that is always 0, or always 1, is a chance only if another play could change it.
    is_open = model.is_won_or_lost or numbers.get("variance") or solved.bounds
    # Where other play pays 6, a total of 1 is no win.
    is_event = numbers.get("is_probability") and is_open and set(model.rewards[0]) <= {0, 1}
    if is_event and all(0 <= n <= 1 for n in swept if isinstance(n, Fraction)):
        alone, named = ("losing", "loses") if model.minimises else ("winning", "wins")
        chance = f"The chance that {first} {named}" if first else f"The chance of {alone}"
        return replace(value, meaning=chance + _BEST_PLAY, is_chance=True)
    if first and "equilibria" in numbers and not model.has_one_value:
        return replace(value, meaning=f"The payoff of {first} in equilibrium")
    if first:
        return replace(value, meaning=f"The expected total reward of {first}{_BEST_PLAY}")
    length = numbers.get("expected_moves")
    if not swept and length and length == numbers["value"] != 1 and set(model.rewards[0]) <= {0, 1}:
        return replace(value, meaning="The expected length in moves" + _BEST_PLAY)
    return value


def fitted(spec: Spec, solution: "Solution", swept: Sequence[object]) -> Glossary:
    """A probability is a chance, and a count of moves a length. Without choices there is no best play."""
    from oddsbook.model.solved import Solved  # Reading a config must work without FLINT.

    words = dict(spec.glossary)
    if not isinstance(solution, Solved):
        return words
    users_own = {*solution.model.questions, *(["value"] if getattr(spec, "meaning", None) else [])}
    if "value" not in users_own:
        words["value"] = _value(words["value"], solution, swept if spec.headline.lower() == "value" else ())
        if (returns := solution.model.returns) and returns[0] in solution.model.questions:
            words["value"] = words[returns[0]]
        elif solution.model.replayed:
            said = (
                words["value"].meaning.replace("total reward", "result").replace("length in moves", "result")
            )
            if not solution.quantities.get("choice_states"):
                said = said.replace("winning", "success")
            words["value"] = replace(words["value"], meaning=said)
    if solution.quantities.get("choice_states") == 0:
        for name in words.keys() - users_own:
            meaning = words[name].meaning.removesuffix(_BEST_PLAY).replace("the best play", "play")
            words[name] = replace(words[name], meaning=meaning)
    return words
