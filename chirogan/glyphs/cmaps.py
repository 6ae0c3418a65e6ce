"""Which characters a font really has, whatever its character map claims."""

import unicodedata
from collections import defaultdict

from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from chirogan.glyphs.charsets import is_hanzi

VARIANTS = 7  # hanzi that may share a glyph, as 台, 臺, 檯 and 颱 do. More share a filler
_LEGACY = {(3, 2): "cp932", (3, 3): "gbk", (3, 4): "cp950", (3, 5): "cp949"}


def add_unicode_map(font: TTFont) -> bool:
    """Give a font from before Unicode the same map in Unicode. False if it has no map to use."""
    cmap = font["cmap"]
    for (platform, encoding), codec in _LEGACY.items():
        if (legacy := cmap.getcmap(platform, encoding)) and legacy.cmap:
            table = CmapSubtable.newSubtable(4)
            table.platformID, table.platEncID, table.language = 3, 1, 0
            decoded = {
                (code & 0xFFFF).to_bytes(2).lstrip(b"\0").decode(codec, "ignore"): name
                for code, name in legacy.cmap.items()
            }
            table.cmap = {ord(char): name for char, name in decoded.items() if len(char) == 1}
            cmap.tables = [*(each for each in cmap.tables if not each.isUnicode()), table]
            return True
    return False


def mapped_chars(font: TTFont) -> frozenset[str]:
    """Without the hanzi that share a filler, such as a box, with many others."""
    cmap = {chr(code): name for code, name in font.getBestCmap().items()}
    sharing = defaultdict(set)
    for char in filter(is_hanzi, cmap):
        sharing[cmap[char]].add(unicodedata.normalize("NFC", char))
    fillers = {name for name, chars in sharing.items() if len(chars) > VARIANTS}
    return frozenset(char for char, name in cmap.items() if name not in fillers)
