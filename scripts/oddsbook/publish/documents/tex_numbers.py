"""numbers.tex: every quantity as a LaTeX macro, for the user's own paper."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from oddsbook.exact.addresses import leaves
from oddsbook.exact.strength import caveat
from oddsbook.exact.values import Value
from oddsbook.publish.text.wording import Wording
from oddsbook.results.stored import StoredGame

MOST_ENTRIES_PER_TABLE = 1000
_DIGIT_NAMES = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_PREAMBLE = r"""% \odds{game}{quantity} gives a decimal, and \oddsfraction{game}{quantity} the exact value.
% Of a number that is only proved to some digits, or estimated, \oddsfraction gives all that is known.
% \oddscaveat{game}{quantity} gives the assumption or the warning that goes with a number, or nothing.
% In an entry's key, a character other than letters, digits, spaces and _./+,()- is its code: & is -26-.
% An entry of a table is named as in match_distribution.3. An unknown name is an error.
% Each single number also has two macros of its own, such as \oddsKuhnValue and \oddsKuhnValueFraction.
\providecommand{\oddsdefine}[4]{%
  \expandafter\def\csname odds:\detokenize{#1:#2}:decimal\endcsname{\ensuremath{#3}}%
  \expandafter\def\csname odds:\detokenize{#1:#2}:fraction\endcsname{\ensuremath{#4}}}
\providecommand{\oddslookup}[1]{\ifcsname odds:\detokenize{#1}\endcsname\csname odds:\detokenize{#1}\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1}}\fi}
\providecommand{\odds}[2]{\oddslookup{#1:#2:decimal}}
\providecommand{\oddsfraction}[2]{\oddslookup{#1:#2:fraction}}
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
    return re.sub(r"[^\w./+ ,()-]", lambda match: f"-{ord(match[0]):X}-", address)


def _forms(value: Value, wording: Wording) -> tuple[str, str]:
    if value is None or isinstance(value, bool):
        return (rf"\mathrm{{{str(value).lower()}}}",) * 2
    return wording.cited(value, "decimal", in_maths=True), wording.cited(value, "fraction", in_maths=True)


def numbers_tex(games: Sequence[StoredGame], digits: int) -> bytes:
    wording, lines = Wording(digits), [_PREAMBLE]
    macros = {
        (game.name, name): f"odds{_camel_case(game.name)}{_camel_case(name)}"
        for game in games
        for name in game.solution.numbers
    }
    uses = Counter(macros.values())
    for game in games:
        for name, quantity in game.solution.numbers.items():
            for address, value in islice(leaves(quantity, name), MOST_ENTRIES_PER_TABLE):
                forms = _forms(value, wording)
                lines.append(rf"\oddsdefine{{{game.name}}}{{{_key(address)}}}{{{forms[0]}}}{{{forms[1]}}}")
                if words := caveat(value, game.spec.assumption):
                    text = re.sub("`(.*?)`", r"\\texttt{\1}", words.replace("_", r"\_"))
                    lines.append(rf"\oddsqualify{{{game.name}}}{{{_key(address)}}}{{{text}}}")
                if address == name and uses[macro := macros[game.name, name]] == 1:
                    lines.append(rf"\newcommand{{\{macro}}}{{\ensuremath{{{forms[0]}}}}}")
                    lines.append(rf"\newcommand{{\{macro}Fraction}}{{\ensuremath{{{forms[1]}}}}}")
    return "\n".join([*lines, ""]).encode()
