"""numbers.tex: every quantity as a LaTeX macro, for the user's own paper."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

from oddsbook.exact.addresses import leaves
from oddsbook.exact.strength import caveat
from oddsbook.exact.values import Formula, Value
from oddsbook.publish.text import citable
from oddsbook.publish.text.cited import Cited
from oddsbook.publish.text.numbers import is_short
from oddsbook.publish.text.views import GameView
from oddsbook.publish.text.wording import Wording
from oddsbook.support.errors import OddsbookError

MOST_ENTRIES_PER_TABLE = 1000
# TeX's memory is small. A table stops after the entry that passes this.
_MOST_CHARACTERS_PER_TABLE = 300_000
_DIGIT_NAMES = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_PREAMBLE = r"""% \odds{game}{quantity} gives a decimal, and \oddsfraction{game}{quantity} the exact value.
% \oddspercent{game}{quantity} gives a percentage.
% Of a number that is only proved to some digits, or estimated, \oddsfraction gives all that is known.
% \oddscaveat{game}{quantity} gives the assumption or the warning that goes with a number, or nothing.
% In an entry's key, a character other than letters, digits, spaces and _./+,()=- is its code: & is -26-.
% An entry of a table is named as in match_distribution.3. An unknown name is an error.
% There are also claims.NAME.value, claims.NAME.loss, sweep(key=value,key=value) and formula.
% Each single number also has two macros of its own, such as \oddsKuhnValue and \oddsKuhnValueFraction.
\providecommand{\oddsdefine}[5]{%
  \expandafter\def\csname odds:\detokenize{#1:#2}:percent\endcsname{\ensuremath{#5}}%
  \expandafter\def\csname odds:\detokenize{#1:#2}:decimal\endcsname{\ensuremath{#3}}%
  \expandafter\def\csname odds:\detokenize{#1:#2}:fraction\endcsname{\ensuremath{#4}}}
\providecommand{\oddslookup}[1]{\ifcsname odds:\detokenize{#1}\endcsname\csname odds:\detokenize{#1}\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1}}\fi}
\providecommand{\odds}[2]{\oddslookup{#1:#2:decimal}}
\providecommand{\oddsfraction}[2]{\oddslookup{#1:#2:fraction}}
\providecommand{\oddspercent}[2]{\oddslookup{#1:#2:percent}}
\providecommand{\oddsqualify}[3]{\expandafter\def\csname odds:\detokenize{#1:#2}:caveat\endcsname{#3}}
\providecommand{\oddscaveat}[2]{\ifcsname odds:\detokenize{#1:#2}:caveat\endcsname\oddslookup{#1:#2:caveat}%
  \else\ifcsname odds:\detokenize{#1:#2}:decimal\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1:#2}}\fi\fi}
"""


def _camel_case(name: str) -> str:
    """A macro's name holds only ASCII letters."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z]+|[0-9]", letters)
    return "".join(_DIGIT_NAMES[int(word)] if word.isdigit() else word.capitalize() for word in words)


def _key(address: str) -> str:
    """A user's key as part of a macro's name, in which no character can act."""
    return re.sub(r"[^\w./+ ,()=-]", lambda match: f"-{ord(match[0]):X}-", address)


def _forms(game: GameView, address: str, value: Value, wording: Wording) -> list[str]:
    if value is None or isinstance(value, bool):
        return [rf"\mathrm{{{str(value).lower()}}}"] * 3
    # An irrational part of a formula, such as a limit of 1/e, has digits too.
    is_part = isinstance(value, Formula) and address.startswith("formula.")
    return [
        wording.cited(game.at(address, style) if is_part else value, style, in_maths=True)
        for style in ("decimal", "fraction", "percent")
    ]


def _in_full(cited: Cited) -> Cited:
    """Without a style, a long fraction would be printed as its decimal alone."""
    is_long = isinstance(cited.value, Fraction) and not is_short(cited.value)
    return cited.styled("fraction") if is_long and cited.style == "auto" else cited


def _tables(game: GameView) -> Iterator[Iterable[tuple[str, Any]]]:
    """Each value with its address."""
    yield from (leaves(quantity, name) for name, quantity in game.q.items())
    for name, claim in citable.claims(game).items():
        yield leaves({key: cited.value for key, cited in claim.items()}, f"claims.{name}")
    for setting, point in islice(citable.sweep_points(game) if game.sweep else (), MOST_ENTRIES_PER_TABLE):
        yield leaves(point.value, f"sweep({','.join(map('='.join, setting.items()))})")
    if game.formula:
        yield leaves(game.formula.parts(), "formula")
        with suppress(OddsbookError):
            yield [("formula", game.at("formula"))]


def _caveat(game: GameView, address: str, value: Any) -> str | None:
    """A formula that is only confirmed says so in every part, except the values that were solved."""
    if game.formula and game.formula.strength != "exact" and re.match(r"formula(?!\.values)\b", address):
        return game.formula.strength
    return caveat(value, game.spec.assumption)


def numbers_tex(games: Sequence[GameView], digits: int, own: Mapping[str, Cited]) -> bytes:
    """`own` are the config's `macros`."""
    wording, lines = Wording(digits, may_shorten=False), [_PREAMBLE]
    macros = {
        (game.name, name): f"odds{_camel_case(game.name)}{_camel_case(name)}"
        for game in games
        for name in game.q
    }
    # Two names that differ only in signs would share a macro, so neither gets one.
    uses = Counter(macros.values())
    for game, table in ((view, table) for view in games for table in _tables(view)):
        room = _MOST_CHARACTERS_PER_TABLE
        for address, value in islice(table, MOST_ENTRIES_PER_TABLE):
            forms = _forms(game, address, value, wording)
            lines.append(rf"\oddsdefine{{{game.name}}}{{{_key(address)}}}{{{'}{'.join(forms)}}}")
            if words := _caveat(game, address, value):
                text = re.sub("`(.*?)`", r"\\texttt{\1}", words.replace("_", r"\_"))
                lines.append(rf"\oddsqualify{{{game.name}}}{{{_key(address)}}}{{{text}}}")
            if uses[macro := macros.get((game.name, address), "")] == 1:
                lines.append(rf"\newcommand{{\{macro}}}{{\ensuremath{{{forms[0]}}}}}")
                lines.append(rf"\newcommand{{\{macro}Fraction}}{{\ensuremath{{{forms[1]}}}}}")
            if (room := room - len(forms[1])) < 0:
                break
    lines += [
        rf"\newcommand{{\{name}}}{{\ensuremath{{{_in_full(cited).printed(wording, True)}}}}}"
        for name, cited in own.items()
    ]
    # TeX refuses a very long line.
    return re.sub(r"\d{5000}", "\\g<0>%\n", "\n".join([*lines, ""])).encode()
