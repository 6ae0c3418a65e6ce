"""Pack all of npm's `hanzi-writer-data` into the package's table of strokes.

python scripts/pack_strokes.py FOLDER
"""

import json
import shutil
import sys
from datetime import date
from pathlib import Path

from chirogan.strokes.hanzi import CREDIT, LICENCE
from chirogan.strokes.table import write_table

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    version = json.loads((folder / "package.json").read_bytes())["version"]
    notice = (
        f"Packed on {date.today()} from hanzi-writer-data {version}, by rounding the outlines and "
        f"medians to whole units and dropping all else. {CREDIT}"
    )
    write_table({f.stem: json.loads(f.read_bytes()) for f in sorted(folder.glob("?.json"))}, notice)
    shutil.copyfile(folder / LICENCE.name, LICENCE)
