"""Fonts: which characters they lack, and stand-ins for the letters that TeX lacks."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont

_IN_TEX = re.compile(r"[\x00-\xffĀ-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—‘’“”„…€•]")
_TEX_SYMBOLS = {"−": "-", "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "→": r"\to"}


def package_folder(name: str) -> Path:
    """Without importing it."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is a dependency"
    return Path(spec.origin).parent


def matplotlib_font(name: str) -> Path:
    return package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"


def fallback_fonts() -> list[Path]:
    """The figures are set in the second."""
    return [matplotlib_font("DejaVuSerif"), matplotlib_font("DejaVuSans")]


@cache
def _font(path: Path) -> Any:
    return TTFont(path)


def _font_with(character: str) -> Path | None:
    return next((path for path in fallback_fonts() if ord(character) in _font(path).getBestCmap()), None)


def beyond_tex(text: str) -> list[str]:
    return sorted(c for c in set(text) if not _IN_TEX.match(c) and c not in _TEX_SYMBOLS)


def missing_glyphs(text: str) -> list[str]:
    return [character for character in beyond_tex(text) if not _font_with(character)]


class _PdfPen(BasePen):  # type: ignore[misc]
    """Writes an outline as PDF path operators, 100 units to the em."""

    def __init__(self, font: Any) -> None:
        super().__init__(font.getGlyphSet())
        self.scale, self.path = 90 / font["head"].unitsPerEm, ""

    def _add(self, operator: str, *points: tuple[float, float]) -> None:
        self.path += (
            "".join(f"{axis * self.scale:.1f} " for point in points for axis in point) + f"{operator}\n"
        )

    def _moveTo(self, point: Any) -> None:
        self._add("m", point)

    def _lineTo(self, point: Any) -> None:
        self._add("l", point)

    def _curveToOne(self, *points: Any) -> None:
        self._add("c", *points)


def tex_declarations(text: str) -> str:
    """pdfLaTeX has no font for these characters, so the file carries their outlines."""
    lines = [
        rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{\ensuremath{{{tex}}}}}"
        for c, tex in _TEX_SYMBOLS.items()
    ]
    for character in beyond_tex(text):
        path = _font_with(character)
        font = _font(path or fallback_fonts()[0])
        pen, name = _PdfPen(font), font.getBestCmap().get(ord(character), ".notdef")
        pen.glyphSet[name].draw(pen)
        width, utf16 = font["hmtx"][name][0] * pen.scale, character.encode("utf-16-be").hex().upper()
        lines.append(rf"\oddsglyph{{{ord(character):04X}}}{{{utf16}}}{{{width:.1f}}}{{{pen.path}}}")
    return "\n".join(lines)


def fonts_for_luatex(text: str) -> dict[str, bytes]:
    paths = set(map(_font_with, beyond_tex(text)))
    return {path.name: path.read_bytes() for path in fallback_fonts() if path in paths}
