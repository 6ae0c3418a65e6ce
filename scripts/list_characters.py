"""Write the package's lists of the standard and of the commonest characters, from Unihan.

    python scripts/list_characters.py FOLDER

FOLDER holds Unihan's files, as Debian's `unicode-data` has them in `/usr/share/unicode`.
"""

import bz2
import re
import sys
from pathlib import Path

from chirogan.glyphs.charsets import LISTS, big5, gb2312

COMMONEST = 300  # in simplified text, and as many in traditional text


def values(file: Path, field: str) -> dict[str, str]:
    rows = re.findall(rf"U\+(\w+)\t{field}\t(.*)", bz2.decompress(file.read_bytes()).decode())
    return {chr(int(code, 16)): value for code, value in rows}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    numbers = values(folder / "Unihan_OtherMappings.txt.bz2", "kTGH")
    standard = sorted(numbers, key=lambda char: int(numbers[char].partition(":")[2]))
    readings = values(folder / "Unihan_Readings.txt.bz2", "kHanyuPinlu")
    ranked = sorted(readings, key=lambda char: -sum(map(int, re.findall(r"\d+", readings[char]))))
    scripts = ([char for char in ranked if char in each][:COMMONEST] for each in (gb2312(), big5()))
    commonest = dict.fromkeys(char for each in scripts for char in each)
    for name, chars in (("standard", standard), ("commonest", commonest)):
        (LISTS / f"{name}.txt").write_text("".join(chars), "utf-8")
