"""The writer's own images, in the forms that the three formats need."""

import io
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import typst
from PIL import Image, ImageOps

from oddsbook.publish.documents import glyphs
from oddsbook.support.errors import OddsbookError

_MOST_PIXELS_ACROSS = 2400
_TEXT_PIXELS = 600
# As a share of the width of the text.
_MOST_HEIGHT = 0.55
_PAGE = '#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#image("image.svg")'


def _from_svg(svg: bytes) -> tuple[dict[str, bytes], tuple[int, int]]:
    """LaTeX cannot read SVG, so Typst makes a PDF of it."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "image.svg").write_bytes(svg)
        (page := Path(scratch) / "page.typ").write_text(_PAGE, encoding="utf-8")
        fonts = sorted({str(font.parent) for font in glyphs.fallback_fonts()})
        compiler = typst.Compiler(str(page), font_paths=fonts, ignore_system_fonts=True)
        pdf, png = compiler.compile(format="pdf", timestamp=0), compiler.compile(format="png", ppi=96)
    assert isinstance(pdf, bytes) and isinstance(png, bytes)
    return {"svg": svg, "pdf": pdf}, Image.open(io.BytesIO(png)).size


def _from_pixels(content: bytes) -> tuple[dict[str, bytes], tuple[int, int]]:
    """Upright, and without the camera's notes, which may say where the writer lives."""
    opened = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
    is_png, image = opened.format == "PNG", ImageOps.exif_transpose(opened)
    if image.mode == "I;16":  # Pillow would clip its greys to white.
        image = image.point(lambda grey: grey / 257)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((_MOST_PIXELS_ACROSS,) * 2)
    image.info.clear()
    image.save(buffer := io.BytesIO(), "PNG" if is_png else "JPEG", quality=92)
    return {"png" if is_png else "jpg": buffer.getvalue()}, image.size


@dataclass
class Images:
    """`files` holds only those that were shown."""

    folder: Path
    files: dict[str, bytes] = field(default_factory=dict)
    _shown: dict[str, tuple[str, int]] = field(default_factory=dict)

    def shown(self, target: str) -> tuple[str, int]:
        """Its name among the files, and its width in per cent of the text's."""
        if target not in self._shown:
            path = self.folder / unquote(target)
            if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg"):
                raise OddsbookError("expected a PNG, JPEG or SVG file")
            try:
                read = _from_svg if path.suffix.lower() == ".svg" else _from_pixels
                forms, (width, height) = read(path.read_bytes())
            except FileNotFoundError:
                raise OddsbookError("there is no such file beside the post") from None
            except (OSError, typst.TypstError, Image.DecompressionBombError):
                raise OddsbookError(
                    "it cannot be read as an image. Save it again, as PNG, JPEG or SVG"
                ) from None
            name = f"images/image-{len(self._shown) + 1}"
            self.files |= {f"{name}.{suffix}": content for suffix, content in forms.items()}
            share = min(1, width / _TEXT_PIXELS, _MOST_HEIGHT * width / height)
            self._shown[target] = f"{name}.{next(iter(forms))}", max(1, round(100 * share))
        return self._shown[target]
