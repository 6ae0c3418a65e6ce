"""`chirogan glyphs` on 1,000 and on 10,000 scans, which are a folder's images over and over.

    python benchmarks/many_scans.py FOLDER

It imports nothing large, since a child's peak memory starts from its parent's.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from commands import run

if __name__ == "__main__":
    images = sorted(path for path in Path(sys.argv[1]).resolve().iterdir() if path.suffix != ".csv")
    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            for number, file in enumerate(islice(cycle(images), count)):
                Path(folder, f"{number}{file.suffix}").symlink_to(file)
            seconds, megabytes = run(["-m", "chirogan", "glyphs", folder, "--out=seen"])
        print(f"{count} scans: {seconds:.1f} s, {megabytes:.0f} MB")
