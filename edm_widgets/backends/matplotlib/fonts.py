"""Find fallback system fonts for characters that matplotlib's default font lacks, such as Chinese."""

from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

DEFAULT_FAMILY = "DejaVu Sans"


def find_font_families(text: str) -> list[str]:
    """Return the default family, followed by the fallbacks that `text` needs."""
    code_points = frozenset(ord(character) for character in text if not character.isascii())
    missing = code_points - _read_code_points(font_manager.findfont(DEFAULT_FAMILY))
    return [DEFAULT_FAMILY, *_register_fallback_fonts(missing)] if missing else [DEFAULT_FAMILY]


@cache
def _read_code_points(path: str) -> frozenset[int]:
    """Return the code points of the font at `path`, or none if it is corrupt or not scalable."""
    try:
        font = FT2Font(path)
    except OSError, RuntimeError:
        return frozenset()
    return frozenset(font.get_charmap()) if font.scalable else frozenset()


@cache
def _register_fallback_fonts(missing: frozenset[int]) -> list[str]:
    """Register system fonts that cover the `missing` code points, and return their family names.

    The system is scanned again, because matplotlib's font cache omits fonts installed since its first use.
    """
    families = []
    for path in sorted(font_manager.findSystemFonts(), key=_rank_font):
        if missing & _read_code_points(path):
            missing -= _read_code_points(path)
            font_manager.fontManager.addfont(path)
            families.append(FT2Font(path).family_name)
        if not missing:
            break
    return families


def _rank_font(path: str) -> tuple[bool, bool, str]:
    """Return a sort key that puts regular sans-serif faces first, to match the default font."""
    name = path.lower()
    return "serif" in name, any(style in name for style in ("bold", "light", "thin", "black", "italic")), name
