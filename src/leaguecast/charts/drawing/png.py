"""SVG to PNG, with a font of our own so that words are drawn on a machine that has none."""

import hashlib
import re
import zlib
from pathlib import Path

_FONT_FOLDER = Path(__file__).with_name("fonts")
# Our font has the Latin, Greek and Cyrillic alphabets, and the marks that charts use.
_OTHER_LETTERS = re.compile("[^\u0000-\u0513\u1e00-\u1ef9–—‘’“”…−←→↓■▬●]")
_ENDING = 12  # bytes, of the chunk that ends every PNG


def to_png(svg: str, scale: float = 1) -> bytes:
    """The picture's bytes. The machine's fonts are searched only for letters that ours lacks."""
    import resvg_py

    return resvg_py.svg_to_bytes(
        svg_string=svg,
        zoom=scale,
        font_dirs=[str(_FONT_FOLDER)],
        skip_system_fonts=not _OTHER_LETTERS.search(svg),
    )


def redrawn(svg: str, earlier: Path | None = None) -> bytes:
    """A PNG that notes what it was drawn from. An `earlier` one of the same SVG is used again."""
    old = earlier.read_bytes() if earlier and earlier.is_file() else b""
    unnoted = old[: -len(_note("", b"")) - _ENDING] + old[-_ENDING:]
    return old if _noted(svg, unnoted) == old else _noted(svg, to_png(svg))


def _noted(svg: str, png: bytes) -> bytes:
    return png[:-_ENDING] + _note(svg, png) + png[-_ENDING:]


def _note(svg: str, png: bytes) -> bytes:
    """A text chunk. Its digest covers the pixels too, so that an edited picture is not reused."""
    text = b"Source\0" + hashlib.sha256(svg.encode() + png).hexdigest().encode()
    return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
