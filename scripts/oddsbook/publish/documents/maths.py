"""Makes one formula work in all three formats, whose dialects of TeX differ."""

import re

from oddsbook.publish.documents import pandoc

_BALANCED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?"
_END = r"(?![A-Za-z])"
# Everyday commands that pandoc or plain amsmath lacks, as those that both have.
_RESPELLINGS = {
    rf"\\(?:mathbbm|mathds|Bbb){_END}": r"\\mathbb ",
    rf"\\mathscr{_END}": r"\\mathcal ",
    rf"\\bm{_END}": r"\\boldsymbol ",
    rf"\\[dt]binom{_END}": r"\\binom ",
    rf"\\cfrac{_END}": r"\\dfrac ",
    rf"\\(?:nice|s)frac{_END}": r"\\tfrac ",
    rf"\\lt{_END}": "<",
    rf"\\gt{_END}": ">",
    r"\\perp(?:\s*\\!)+\s*\\perp": r"\\Vbar ",
    r"\\(begin|end)\{dcases\}": r"\\\1{cases}",
    r"\\begin\{vmatrix\}": r"\\left|\\begin{matrix}",
    r"\\end\{vmatrix\}": r"\\end{matrix}\\right|",
    rf"\\textcolor(\{{\w+\}})(\{{{_BALANCED}\}})": r"{\\color\1\2}",
    rf"\{{\\(rm|bf|it|sf|tt|cal){_END}({_BALANCED})\}}": r"{\\math\1{\2}}",
    rf"\{{({_BALANCED})\\over{_END}({_BALANCED})\}}": r"{\\frac{\1}{\2}}",
    rf"^({_BALANCED})\\over{_END}({_BALANCED})$": r"\\frac{\1}{\2}",
}

# The names that pandoc 3.9 writes and Typst 0.15 has dropped.
_TYPST_SYMBOLS = {
    "Kai": "Ϗ", "angle.oblique": "⦦", "angle.right.sq": "⦜", "angle.spheric.top": "⦡",
    "backslash.circle": "⦸", "bar.v.circle": "⦶", "brace.l.double": "⦃", "brace.r.double": "⦄",
    "bracket.l.double": "⟦", "bracket.r.double": "⟧", "dash.circle": "⊝", "div.circle": "⨸",
    "dot.circle": "⊙", "dot.circle.big": "⨀", "eq.circle": "⊜", "franc": "₣", "gimmel": "ℷ",
    "gt.circle": "⧁", "integral.sect": "⨙", "kai": "ϗ", "lt.circle": "⧀", "minus.circle": "⊖",
    "parallel.circle": "⦷", "paren.l.double": "⦅", "paren.r.double": "⦆", "perp.circle": "⦹",
    "planck.reduce": "ℏ", "plus.circle.arrow": "⟴", "quote.angle.l.double": "«",
    "quote.angle.l.single": "‹", "quote.angle.r.double": "»", "quote.angle.r.single": "›", "sect": "∩",
    "sect.and": "⩄", "sect.big": "⋂", "sect.dot": "⩀", "sect.double": "⋒", "sect.sq": "⊓",
    "sect.sq.big": "⨅", "sect.sq.double": "⩎", "shell.l.double": "⟬", "shell.r.double": "⟭", "shin": "ש",
    "times.circle": "⊗", "times.circle.big": "⨂",
}  # fmt: skip
_TYPST_REPAIRS = _TYPST_SYMBOLS | {'delim: "||"': 'delim: "‖"'}
# Comments around each formula of the Typst source. Pandoc escapes the same signs in text.
TYPST_OPENING, TYPST_CLOSING = "/*<maths>*/", "/*</maths>*/"
_TYPST_FORMULA = re.compile(f"{re.escape(TYPST_OPENING)}(.*?){re.escape(TYPST_CLOSING)}", re.S)
_TYPST_TOKEN = re.compile(r'delim: "\|\|"|\\.|"(?:\\.|[^"\\])*"|[A-Za-z]+(?:\.[A-Za-z]+)*')


def portable(tex: str) -> str:
    for pattern, replacement in _RESPELLINGS.items():
        tex = re.sub(pattern, replacement, tex)
    return tex


def for_latex(tex: str) -> str:
    """It has no sign for independence and no blackboard digits, and its maths fonts know no Unicode."""
    tex = tex.replace(r"\Vbar", r"\mathrel{\perp\!\!\!\perp}")
    tex = re.sub(r"\\mathbb(?=\s*\{?\d)", r"\\mathbf", tex)
    return re.sub(r"[^\x00-\x7f]", r"\\text{\g<0>}", tex)


def for_typst(tex: str) -> str:
    """Pandoc leaves no gap between the columns of these two."""
    table = r"(?s)\\begin\{(cases|array)\}.*?\\end\{\1\}"
    return re.sub(table, lambda match: re.sub(r"(?<!\\)&", r"&\\quad ", match[0]), tex)


def for_chromium(page: str) -> str:
    """It stretches no macron, leaves no gap after a function's name, and parts a formula from its comma."""
    page = re.sub(
        r'<math display="inline"(?:(?!</math>).)*</math>[.,;:?]', r'<span class="whole">\g<0></span>', page
    )
    page = page.replace('<mo accent="true">¯</mo>', '<mo accent="true">‾</mo>')
    function = r"((?<!<msu[bp]>)<mrow><mi [^>]*>\w+</mi>)<mo>(?=&#8289;</mo></mrow><m[fins])"
    return re.sub(function, r'\1<mo rspace="0.17em">', page)


def latex_stand_ins(markdown: str) -> str:
    """Defines the text's symbols that pandoc knows from other packages, wherever LaTeX lacks them."""
    commands = sorted(set(re.findall(r"\\[A-Za-z]+", markdown)))
    if not commands:
        return ""
    listed = "\n\n".join(f"`{command}`=${command}$" for command in commands)
    # A command that needs an argument gives a warning, and stays as it is.
    signs = re.findall(
        r"(?m)^(\\\w+)=\s*([^\x00-\x7f\s])\s*$", pandoc.convert(listed, "--to=plain", strict=False)
    )
    return "\n".join(rf"\providecommand{{{command}}}{{\text{{{sign}}}}}" for command, sign in signs)


def with_current_symbols(typst_source: str) -> str:
    def token(match: re.Match[str]) -> str:
        return _TYPST_REPAIRS.get(match[0], match[0])

    return _TYPST_FORMULA.sub(lambda formula: _TYPST_TOKEN.sub(token, formula[1]), typst_source)
