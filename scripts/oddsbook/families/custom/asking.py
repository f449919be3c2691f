"""A game's questions, put to the states that its play reaches."""

from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.questions import marked
from oddsbook.model.questions import Asked
from oddsbook.model.strategy import Chain


def questions_of(spec: CustomSpec, rules: Rules, chain: Chain) -> dict[str, Asked]:
    return {
        name: marked(rules, chain, question.kind, question.function, question.given)
        for name, question in spec.questions.items()
    }
