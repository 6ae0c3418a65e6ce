"""Character sets, and the rule that holds a character out of training."""

import json
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from chirogan.decoding import read_text
from chirogan.errors import SourceError

type Split = Literal["train", "val", "test"]
LISTS = Path(__file__).parents[1] / "data" / "charsets"
_BIG5_TRAILS = [*range(0x40, 0x7F), *range(0xA1, 0xFF)]
_STAND_INS = range(0x40000, 0xE0000)  # ten planes in which Unicode has assigned nothing
PAIR_KEYS = range(0xE1000, 0xEFFFE)
"""Unassigned too. Two unlabelled images that have the same one show the same character."""


@cache
def gb2312() -> str:
    """The 6,763 hanzi of GB2312. The first 3,755 are the common ones."""
    return _decode("gb2312", range(0xB0, 0xF8), range(0xA1, 0xFF))


@cache
def big5() -> str:
    """The 5,401 common hanzi of Big5."""
    return big5_all()[:5401]


@cache
def big5_all() -> str:
    """Big5's 13,053 hanzi."""
    return "".join(filter(is_hanzi, _decode("big5", range(0xA4, 0xFA), _BIG5_TRAILS)))


@cache
def standard() -> str:
    """The 8,105 of the 通用规范汉字表, which is mainland China's standard."""
    return (LISTS / "standard.txt").read_text("utf-8")


@cache
def commonest() -> str:
    """A few hundred hanzi that make up most of any text, simplified or traditional."""
    return (LISTS / "commonest.txt").read_text("utf-8")


def every_set() -> str:
    return "".join(dict.fromkeys(gb2312() + standard() + big5_all()))


CHARSETS: dict[str, Callable[[], str]] = {
    "gb2312": gb2312,
    "standard": standard,
    "big5": big5,
    "big5-all": big5_all,
    "all": every_set,
    "commonest": commonest,
}


@cache
def punctuation() -> str:
    """Printable ASCII, and the punctuation and full-width forms of GB2312."""
    return "".join(map(chr, range(0x20, 0x7F))) + _decode("gbk", [0xA1, 0xA3], range(0xA1, 0xFF))


@cache
def signs() -> str:
    """All that a new font has beside hanzi."""
    accented = "āáǎàōóǒòēéěèīíǐìūúǔùǖǘǚǜüêńňǹḿ" + "âãäåçëîïñôõöûýÿ"
    return punctuation() + accented + accented.upper() + "\xa0〇–‧•€£¥ˊˋ˙①②③④⑤⑥⑦⑧⑨⑩"


def _decode(encoding: str, leads: Iterable[int], trails: Iterable[int]) -> str:
    cells = (bytes((lead, trail)) for lead in leads for trail in trails)
    return "".join(cell.decode(encoding, errors="ignore") for cell in cells)


def is_hanzi(char: str) -> bool:
    """Whether `char` lies in one of Unicode's blocks of CJK ideographs."""
    code = ord(char)
    return (
        0x3400 <= code <= 0x4DBF
        or 0x4E00 <= code <= 0x9FFF
        or 0xF900 <= code <= 0xFAFF
        or 0x20000 <= code <= 0x3FFFF
    )


def kind_of(char: str) -> str:
    """`hanzi`, or else Unicode's major category, such as L for letters and P for punctuation."""
    return "hanzi" if is_hanzi(char) or not is_label(char) else unicodedata.category(char)[0]


def visible(text: str) -> str:
    """`text` without spaces, control marks and variation selectors, which have no glyph."""
    return "".join(
        char
        for char in text
        if unicodedata.category(char) not in ("Zs", "Zl", "Zp", "Cc", "Cf", "Cs")
        and not unicodedata.name(char, "").startswith("VARIATION SELECTOR")
    )


def without(text: str, chars: str) -> str:
    gone = set(chars)
    return "".join(char for char in text if char not in gone)


def evenly(text: str, most: int) -> str:
    """At most so many of its characters. A font lists them by radical, so its first will not do."""
    count = min(most, len(text))
    return "".join(text[number * len(text) // count] for number in range(count))


def code_point(char: str) -> str:
    """The name `U+6C38` for 永."""
    return f"U+{ord(char):04X}"


def stand_in(content: bytes) -> str:
    """What an unlabelled image has for a character, and so what splits it: a hash of it."""
    return chr(_STAND_INS[zlib.crc32(content) % len(_STAND_INS)])


def is_label(char: str) -> bool:
    return can_pair(char) and ord(char) not in PAIR_KEYS


def can_pair(char: str) -> bool:
    return ord(char) not in _STAND_INS


def split_of(char: str) -> Split:
    """The split of a character: the same in every style, data set and release."""
    bucket = zlib.crc32(char.encode()) % 20
    return "test" if bucket == 0 else "val" if bucket == 1 else "train"


def read_charset(name: str) -> str:
    """The characters of one of CHARSETS, a text file or a JSON list, each once."""
    if name in CHARSETS:
        return CHARSETS[name]()
    path = Path(name).expanduser()
    if not path.is_file():
        raise SourceError(f"{name}: is not {', '.join(CHARSETS)} or a text file")
    text = read_text(path)
    if path.suffix.lower() == ".json" or text.lstrip().startswith('["'):
        try:
            if not isinstance(listed := json.loads(text), list):
                raise TypeError
            text = "".join(listed)
        except (ValueError, TypeError, RecursionError) as error:
            raise SourceError(f'{name}: is not a JSON list such as ["永", "和"]') from error
    text = visible(text)
    if not text:
        raise SourceError(f"{name}: holds no characters")
    return "".join(dict.fromkeys(text))
