"""A short rule in plain English."""

from dataclasses import dataclass
from fractions import Fraction

from oddsbook.frontends.rules.features import in_words, spoken
from oddsbook.model.features import Action, Condition, ShortRule

_AGAINST_NUMBER = {
    ">=": "is {} or more",
    "<=": "is {} or less",
    ">": "is above {}",
    "<": "is below {}",
    "==": "is {}",
    "!=": "is not {}",
}
_AGAINST_FEATURE = {
    ">=": "is at least",
    "<=": "is at most",
    ">": "is more than",
    "<": "is less than",
    "==": "equals",
    "!=": "differs from",
}


@dataclass(frozen=True)
class Phrase:
    """A feature's name, what is said of it, and in a comparison the other feature with its offset."""

    feature: str
    says: str
    other: str = ""
    offset: str = ""

    def __str__(self) -> str:
        return f"{self.feature} {self.says} {self.other}{self.offset}".rstrip()


@dataclass(frozen=True)
class Sentence:
    """As in "If", "score is above 0", "small coin". `proviso` is for a move that is not always on offer."""

    opening: str
    phrases: list[Phrase]
    move: str
    proviso: str

    def __str__(self) -> str:
        head = " ".join([self.opening, " and ".join(map(str, self.phrases))]).rstrip()
        return f"{head}: {self.move}{self.proviso}."


def _phrase(condition: Condition) -> Phrase:
    feature, relation, number = spoken(condition.feature), condition.relation, Fraction(condition.number)
    if isinstance(condition.word, bool):
        return Phrase(feature, "is true" if condition.word == (relation == "==") else "is false")
    if condition.other is None:
        return Phrase(feature, _AGAINST_NUMBER[relation].format(condition.word or in_words(number)))
    offset = f" {'plus' if number > 0 else 'minus'} {abs(number)}" if number else ""
    return Phrase(feature, _AGAINST_FEATURE[relation], spoken(condition.other), offset)


def move_words(action: Action) -> str:
    if action.pick == "named":
        return action.name
    return f"{action.name.replace('#', 'N')}, with the {action.pick} N on offer"


def sentences(rule: ShortRule, passed_over: frozenset[int] = frozenset()) -> list[Sentence]:
    """`passed_over` holds the lines that fit some state in which their move is not on offer."""
    said = []
    for number, line in enumerate(rule.lines):
        proviso = ", if you can" if number in passed_over and line.conditions else ""
        if line.conditions:
            opening = "Otherwise, if" if number else "If"
        elif number in passed_over:
            opening = "Otherwise, if you can" if number else "If you can"
        else:
            opening = "Otherwise" if number else "Always"
        said.append(Sentence(opening, list(map(_phrase, line.conditions)), move_words(line.action), proviso))
    return said
