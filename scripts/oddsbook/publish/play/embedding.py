"""Puts the games, and the script that plays them, into the web page."""

import base64
import gzip
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oddsbook.exact.rational import to_fraction
from oddsbook.exact.strength import strength_label
from oddsbook.exact.values import Bounds
from oddsbook.publish.documents import pandoc
from oddsbook.publish.documents.pandoc import Element, element
from oddsbook.publish.play.data import as_text
from oddsbook.publish.text.numbers import Formatter, is_short

_FOLDER = Path(__file__).parent
# Each after those that it imports.
_MODULES = ("game", "tally", "wording", "panel", "main")


def header() -> str:
    """The modules are joined into one, because a page that makes no request cannot import."""
    source = "\n".join((_FOLDER / "script" / f"{name}.js").read_text(encoding="utf-8") for name in _MODULES)
    script = re.sub(r"(?m)^import [^;]+;\n|^export ", "", source)
    styles = (_FOLDER / "play.css").read_text(encoding="utf-8")
    return f'<style>\n{styles}</style>\n<script type="module">\n{script}</script>'


def _labelled(ends: list[str], is_chance: bool, digits: int) -> dict[str, str]:
    numbers, formatter = list(map(to_fraction, ends)), Formatter(digits)
    value = Bounds(*numbers) if len(numbers) == 2 else numbers[0]
    label = f"{'Your chance of winning' if is_chance else 'Your value'}, {strength_label(value)}"
    if is_chance:
        return {"label": label, "text": as_text(formatter.percent(value, 4))}
    text = formatter.auto(value) if isinstance(value, Bounds) or is_short(value) else formatter.about(value)
    return {"label": label, "text": as_text(text)}


def placeholder(play_json: bytes, digits: int) -> Element:
    """Empty until the script fills it. The data is packed, so no text of the user's is in the markup."""
    if isinstance(data := json.loads(play_json), str):
        return element("Div", ["", ["unplayed"], []], [element("Para", pandoc.words(data))])
    for seat in data["seats"]:
        seat["value"] = seat["value"] and _labelled(seat["value"], seat["wins"] is not None, digits)
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    markup = f'<section class="play" hidden data-game="{base64.b64encode(packed).decode()}"></section>'
    return element("RawBlock", "html", markup)


def with_games(document: Element, placeholders: Mapping[str, Element]) -> Element:
    """A game goes where its block stands, or else ahead of the heading that follows its own."""
    unplaced = dict(placeholders)

    def placed(kind: str, content: Any) -> list[Element] | None:
        if kind != "Div" or "playable" not in content[0][1]:
            return None
        unplaced.pop(anchor := dict(content[0][2])["game"], None)
        return [placeholders[anchor]] if anchor in placeholders else []

    blocks, waiting = [], None
    for block in pandoc.rewritten(document["blocks"], placed):
        if block["t"] == "Header":
            if waiting:
                blocks.append(waiting)
            waiting = unplaced.get(block["c"][1][0])
        blocks.append(block)
    return document | {"blocks": [*blocks, waiting] if waiting else blocks}
