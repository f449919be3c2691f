"""Typesets a stored formula, keeping the shape that it was written in."""

import re
from typing import Any

from oddsbook.config.formula import letter_of
from oddsbook.exact.expressions import Expression, parse

_SIGNS = {"oo": r"\infty", "E": "e", "EulerGamma": "gamma", "π": "pi"}


def lettered(text: str, parameter: str) -> str:
    """With the parameter's letter in place of its name."""
    letter = letter_of(parameter)
    if letter == "k" != parameter:  # It is also the index of a sum.
        text = re.sub(r"\bk\b", "j", text) if "Sum" in text else text
    return re.sub(rf"(?<![^\W\d]){re.escape(parameter)}(?![^\W⁰¹²³⁴⁵⁶⁷⁸⁹])", letter, text)


def _in_sympy(expression: Expression) -> Any:
    """Node by node and unevaluated: SymPy's own reader runs text as Python, and its arithmetic reorders."""
    import sympy  # Slow to load, and most jobs typeset nothing.

    kind, text = expression.kind, expression.text
    if kind == "number" and "e" in text:
        return sympy.Float(text, "")
    if text:  # As a symbol, a number keeps its digits and its place in a fraction.
        return sympy.true if text == "True" else sympy.Symbol(_SIGNS.get(text, text))
    # SymPy prints no sign between factors, so numbers go first.
    ordered = sorted(expression.parts, key=lambda part: kind == "product" and part.kind != "number")
    parts = list(map(_in_sympy, ordered))
    if kind == "minus":
        return sympy.Mul(-1, *sympy.Mul.make_args(parts[0]), evaluate=False)
    if kind == "over":
        return sympy.Pow(parts[0], -1, evaluate=False)
    if kind == "harmonic":
        index, *order = (sympy.latex(part, order="none") for part in parts)
        return sympy.Symbol(f"{{H_{{{index}}}{''.join(f'^{{({own})}}' for own in order)}}}")
    if kind == "exp" and expression.parts[0].kind == "minus":
        power = expression.parts[0].parts[0]
        below = Expression("name", text="E") if power.text == "1" else Expression("exp", (power,))
        return _in_sympy(Expression("over", (below,)))
    if kind in ("term", "tuple", "Sum"):
        return {"term": sympy.Function("f"), "tuple": sympy.Tuple, "Sum": sympy.Sum}[kind](*parts)
    operations = {"sum": sympy.Add, "product": sympy.Mul, "power": sympy.Pow}
    return (operations.get(kind) or getattr(sympy, kind))(*parts, evaluate=False)


def formula_tex(text: str) -> str:
    """LaTeX without dollar signs."""
    from sympy import latex

    tex = latex(_in_sympy(parse(text)), order="none", ln_notation=True)
    # Without a sign, n*n and n*2^n would read as names.
    tex = re.sub(r"(?<![\\\w])([A-Za-z]) (?=\1\b|\d)", r"\1 \\cdot ", tex)
    # Brackets that need not grow are set tighter without \left and \right.
    return re.sub(r"\\left\(([^\\^]*)\\right\)", r"(\1)", tex)


def _width(expression: Expression) -> float:
    widths = [_width(part) + (2 if part.kind == "sum" else 0) for part in expression.parts]
    if expression.kind == "power":
        return widths[0] + 0.7 * widths[1]
    if expression.kind == "Piecewise":
        return max(widths) + 6
    if expression.kind == "product":
        below = [_width(part.parts[0]) for part in expression.parts if part.kind == "over"]
        above = [width for width, part in zip(widths, expression.parts, strict=True) if part.kind != "over"]
        return max(sum(above), sum(below))
    return len(expression.text) + sum(widths) + 2.4 * max(len(widths) - 1, 0)


def printed_width(text: str) -> float:
    """Roughly, in digits."""
    return _width(parse(text))
