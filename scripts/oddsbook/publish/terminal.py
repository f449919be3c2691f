"""What `oddsbook solve` prints: one checked answer, a sweep's table or a formula."""

import json
import sys
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

from oddsbook.config.book import Settings
from oddsbook.config.formula import Request, SequenceRequest
from oddsbook.config.game import Game
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import leaves, resolve
from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_text
from oddsbook.exact.strength import strength, strength_label
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.publish.text.answers import answer_line, json_form, sequence_lines
from oddsbook.publish.text.numbers import Formatter
from oddsbook.publish.text.sweep_table import plain_table, sweep_records
from oddsbook.results.answering import (
    checked_answer,
    checked_in_full,
    estimates_of,
    formula_of,
    sampling_of,
    solve_sweep,
)
from oddsbook.simulate.blocks import Sampling

if TYPE_CHECKING:
    from oddsbook.model.solved import Solved
    from oddsbook.results.formulas.record import FormulaRecord

DEFAULT_DIGITS = 10


def _line(address: str, value: Any, digits: int | None) -> str:
    if isinstance(value, Bounds) and digits:
        return f"{address} = {Formatter(digits, 'plain').about(value)} ({strength_label(value)})"
    if isinstance(value, Bounds | Estimate):
        return answer_line(address, value, DEFAULT_DIGITS)
    if not isinstance(value, Fraction):
        return f"{address} = {json.dumps(value, default=json_form)}"
    decimal = f" ({plain_decimal(value, digits or DEFAULT_DIGITS)})" if value.denominator > 1 else ""
    return f"{address} = {to_text(value)}{decimal}"


def _print_answers(game: Game, seed: int, digits: int | None, everything: bool, as_json: bool) -> None:
    spec = game.spec
    solution = (checked_in_full if everything else checked_answer)(spec, game.claimed_functions)
    numbers = solution.numbers | estimates_of(game, solution, seed)
    if everything:
        answers = {name: numbers[name] for name in solution.quantities}
    else:
        headline = spec.as_solved(solution).headline
        answers = {headline: resolve(numbers, headline)[1]}
        answers |= {"equilibria": numbers["equilibria"]} if as_json and "equilibria" in numbers else {}
    if (model := getattr(solution, "model", None)) and model.replayed and model.remarks:
        print(*model.remarks, file=sys.stderr)
    if as_json:
        print(json.dumps(answers, indent=1, default=json_form))
        return
    for name, answer in answers.items():
        for address, value in leaves(answer, name):
            print(_line(address, value, digits))
    if (everything or "equilibria" in numbers) and spec.as_solved(solution).has_model:
        from oddsbook.publish.games.story import strategy_words

        if words := strategy_words(cast("Solved", solution)):
            print(words)
    if strength(answers) == "exact":
        # Scripts parse the lines of exact answers, so the label goes beside them.
        print("(exact)", file=sys.stderr)


def _formula_lines(stored: "FormulaRecord", digits: int) -> Iterator[str]:
    def number(text: str) -> str:
        known = stored.numbers.get(text)
        if known is None or text == known.decimal or text.lstrip("-").isdigit():
            return text
        return f"{text} ({plain_decimal(Fraction(Decimal(known.decimal)), digits)})"

    def places(texts: list[str]) -> str:
        return f"{stored.parameter} = " + ", ".join(map(number, texts))

    for piece in stored.pieces:
        yield f"{stored.of} = {piece.expression} for {stored.parameter} from {piece.low} to {piece.high}"
    for point in stored.points:
        if not point.continuous:
            yield f"{stored.of} = {point.value or 'null'} at {places([point.at])}"
    for name, extreme in (("maximum", stored.maximum), ("minimum", stored.minimum)):
        where = "at" if extreme.attained else "not attained, near"
        yield f"{name} = {number(extreme.value)} {where} {places(extreme.places)}"
    if stored.equals is not None:
        yield f"{stored.of} = {stored.equals} " + (
            f"at {places(stored.roots)}" if stored.roots else "nowhere"
        )


def _print_formula(spec: Spec, request: Request | SequenceRequest, digits: int, as_json: bool) -> None:
    record = formula_of(spec, lambda: checked_answer(spec), request, Sampling())
    unsaid = ("certificate", "simulated", *["points"] * isinstance(request, SequenceRequest))
    if as_json:
        print(
            json.dumps({key: record[key] for key in record if key not in unsaid}, indent=1, default=json_form)
        )
    elif isinstance(request, SequenceRequest):
        print("\n".join(sequence_lines(record)))
    else:
        from oddsbook.results.formulas.record import read_record

        print("\n".join(_formula_lines(read_record(record), digits)))


def print_solved(game: Game, options: Settings, everything: bool, as_json: bool) -> None:
    digits = options.digits if "digits" in options.model_fields_set else None
    if game.formula:
        _print_formula(game.spec, game.formula, digits or DEFAULT_DIGITS, as_json)
        return
    if game.sweep is None:
        _print_answers(game, options.seed, digits, everything, as_json)
    else:
        sweep = solve_sweep(game, sampling_of(game, options.seed))
        if as_json:
            print(json.dumps(sweep_records(sweep), indent=1, default=json_form))
        else:
            print(plain_table(sweep, digits or DEFAULT_DIGITS))
    if game.spec.assumption:
        print(f"(only {game.spec.assumption})", file=sys.stderr)
