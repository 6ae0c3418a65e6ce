"""Cut the package's sample fonts from the full fonts, which `NOTICE.md` beside them names.

    python scripts/cut_sample_fonts.py kai=LXGWWenKai-Regular.ttf song=NotoSerifSC-Regular.otf

A subset is a Modified Version under the OFL, so it keeps its copyright and licence notices
and takes a name of ours in place of a reserved one. Only missing files are written, since stored
runs know a sample font by its hash.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from chirogan.glyphs import charsets
from chirogan.glyphs.fonts import RARE, SAMPLE_FONTS, SIGN_FONTS

# What the Thousand Character Classic needs beyond GB2312 and common Big5, then the forms that
# other editions of it use.
CLASSIC = "崐絜凊磻乂寔俶臯鹍淩輶墻飫紈煒烝顙驤竝" + "崑鵾綵牀牋稾讌恒躭翫飡鴈皐疎髪鉅綿緜羗蹟"
MARKS = "ˆ˜¸˚"  # that only serve to build letters
# Roman numerals, Greek, Cyrillic, kana and zhuyin, which a font gets if its text has them.
ON_REQUEST = "".join(
    chr(code)
    for first, last in ("Ⅰⅻ", "⑪⒛", "Αω", "Ая", "ぁヺ", "ㄅㄩ", "ɑɑ", "ɡɡ", "ーー")
    for code in range(ord(first), ord(last) + 1)
)
NOTICES = [0, 5, 7, 8, 9, 13, 14]  # name IDs: copyright, version, makers and licence


def cut(source: Path, text: str, path: Path) -> None:
    font = TTFont(source, recalcTimestamp=False)
    options = subset.Options(layout_features=[], name_IDs=NOTICES, desubroutinize=True)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=text)
    subsetter.subset(font)

    family = f"ChiroGAN Sample {path.stem.replace('-', ' ').title()}"
    compact = family.replace(" ", "")
    for name_id, name in {1: family, 2: "Regular", 3: compact, 4: family, 6: compact}.items():
        font["name"].setName(name, name_id, 3, 1, 0x409)
    if "CFF " in font:
        cff = font["CFF "].cff
        cff.fontNames = [compact]
        cff[0].FullName = cff[0].FamilyName = family
    font.flavor = "woff2"
    font.save(path)


def texts(style: str) -> dict[Path, str]:
    files = {SAMPLE_FONTS[style]: charsets.gb2312(), SIGN_FONTS[style]: charsets.signs() + MARKS}
    if style == "kai":
        files[SAMPLE_FONTS[style]] += charsets.big5() + CLASSIC + charsets.punctuation()
        files[SIGN_FONTS[style]] += ON_REQUEST
        files[RARE] = "".join(set(charsets.every_set()) - set(files[SAMPLE_FONTS[style]]))
    return files


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        name, _, path = argument.partition("=")
        for file, text in texts(name).items():
            if not file.exists():
                cut(Path(path), text, file)
