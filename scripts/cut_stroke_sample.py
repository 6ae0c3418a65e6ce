"""Cut the package's sample of stroke data from npm's `hanzi-writer-data`.

python scripts/cut_stroke_sample.py FOLDER
"""

import json
import shutil
import sys
from datetime import date
from pathlib import Path

from chirogan.strokes.hanzi import CREDIT, LICENCE, SAMPLE

TEXT = (
    "永和九年岁在癸丑暮春之初"
    "床前明月光疑是地上霜举头望明月低头思故乡"
    "白日依山尽黄河入海流欲穷千里目更上一层楼"
    "春眠不觉晓处处闻啼鸟夜来风雨声花落知多少"
    "二三十人大天下口中文字书法"
)

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    version = json.loads((folder / "package.json").read_bytes())["version"]
    notice = (
        f"Cut on {date.today()} from hanzi-writer-data {version}, by keeping the outlines and "
        f"medians of these characters unchanged and dropping all else. {CREDIT}"
    )
    lines = [{"notice": notice}]
    for char in dict.fromkeys(TEXT):
        entry = json.loads((folder / f"{char}.json").read_bytes())
        lines.append({"character": char} | {key: entry[key] for key in ("strokes", "medians")})
    texts = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in lines)
    SAMPLE.write_text("\n".join(texts) + "\n", "utf-8")
    shutil.copyfile(folder / LICENCE.name, LICENCE)
