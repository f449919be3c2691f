"""Words for a one-player game's quantities that fit what its solution turned out to be."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsbook.exact.quantity import Glossary

if TYPE_CHECKING:
    from oddsbook.families.custom.spec import CustomSpec
    from oddsbook.model.solution import Solution

_BEST_PLAY = " under the best play"


def fitted(spec: "CustomSpec", solution: "Solution", swept: Sequence[object]) -> Glossary:
    """A probability is a chance, a count of moves is a length, and a game without choices has no best play.

    The words must also fit the `swept` values, of which nothing else is known. A user's own words stay.
    """
    quantities, words = solution.quantities, dict(spec.glossary)
    value, numbers = words["value"], [number for number in swept if isinstance(number, Fraction)]
    is_chance = quantities.get("is_probability") and quantities.get("expected_moves")
    if not spec.meaning:
        if counts_moves(solution) and (not swept or _has_fixed_rewards(spec.source)):
            words["value"] = replace(value, meaning="The expected length in moves" + _BEST_PLAY)
        elif is_chance and all(0 <= number <= 1 for number in numbers):
            chance = "The chance of losing" if spec.goal == "min" else "The chance of winning"
            words["value"] = replace(value, meaning=chance + _BEST_PLAY, is_chance=True)
    if quantities.get("choice_states") == 0:
        for name, quantity in words.items():
            meaning = quantity.meaning.removesuffix(_BEST_PLAY).replace("the best play", "play")
            if name not in spec.questions and not (name == "value" and spec.meaning):
                words[name] = replace(quantity, meaning=meaning)
    return words


def _has_fixed_rewards(source: str) -> bool:
    """Whether every triple in the file ends in a plain number, so that no parameter changes a reward."""
    triples = [
        node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Tuple) and len(node.elts) == 3
    ]
    return all(isinstance(triple.elts[2], ast.Constant) for triple in triples)


def counts_moves(solution: "Solution") -> bool:
    """No move pays more than 1, and the total is as large as the number of moves."""
    largest = [solution.certificate.get(f"largest_{kind}_reward") for kind in ("step", "last")]
    value = solution.quantities["value"]
    is_length = value is not None and value > 1 and value == solution.quantities.get("expected_moves")
    return is_length and all(str(reward) in ("0", "1") for reward in largest)
