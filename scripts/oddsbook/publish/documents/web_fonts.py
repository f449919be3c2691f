"""The fonts that the web page embeds. Browsers stretch brackets only with a maths font."""

import base64
import html
import io
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from oddsbook.publish.documents.glyphs import matplotlib_font, package_folder

_NOTICE = "/* STIX fonts, by the STIX Fonts Project Authors, under the SIL Open Font License. */"
# Radicals, signs, and the forms of accents and bars that stretch.
_DRAWN_BY_BROWSERS = "√−‾_0123456789.:\u0302\u0303\u0305\u030c\u0332\u20d7"
_ITALIC = re.compile("MATHEMATICAL ITALIC|PLANCK CONSTANT$")
_EMPHASES = {
    "Bol": "font-weight: bold;",
    "Italic": "font-style: italic;",
    "BolIta": "font-weight: bold; font-style: italic;",
}


@cache
def _mathematical_forms() -> dict[str, list[str]]:
    """A browser sets the x of a formula as U+1D465, and likewise for other letters and styles."""
    forms = defaultdict(list)
    for form in map(chr, [*range(0x2100, 0x2150), *range(0x1D400, 0x1D800)]):
        if "<font>" in (parts := unicodedata.decomposition(form).split()):
            forms[chr(int(parts[1], 16))].append(form)
    return forms


def _formula_characters(page: str) -> set[str]:
    """What the formulas need beside the characters that the page spells out."""
    characters = set(_DRAWN_BY_BROWSERS)
    for attributes, text in set(re.findall(r"<m[ino]\b([^>]*)>([^<]+)", page)):
        forms = [form for letter in text for form in _mathematical_forms().get(letter, [])]
        is_styled = "mathvariant" in attributes and "normal" not in attributes
        characters.update(form for form in forms if is_styled or _ITALIC.match(unicodedata.name(form)))
    return characters


@cache
def _face(path: Path, descriptors: str, characters: frozenset[str]) -> str:
    font = TTFont(path, recalcBBoxes=False, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(hinting=False, drop_tables=["FFTM", "DSIG"]))
    cutter.populate(unicodes=map(ord, characters))
    cutter.subset(font)
    font.flavor = "woff"
    font.save(buffer := io.BytesIO())
    source = f"url(data:font/woff;base64,{base64.b64encode(buffer.getvalue()).decode()})"
    return f'@font-face {{ font-family: "Oddsbook"; {descriptors} src: {source}; }}'


def font_css(page: str) -> str:
    """STIX Two Math sets the maths and the plain text. Each font holds only what the page's HTML needs."""
    letters = frozenset(html.unescape(page))
    regular = package_folder("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf"
    faces = [_face(regular, "", letters | _formula_characters(page))]
    faces += [_face(matplotlib_font(f"STIXGeneral{name}"), rule, letters) for name, rule in _EMPHASES.items()]
    return "\n".join([_NOTICE, *faces, ""])
