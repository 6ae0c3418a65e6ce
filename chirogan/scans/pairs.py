"""One side of a paired data set, as pix2pix and zi2zi keep them.

Such pictures are aligned already, so they are only resized. Their names pair them, with no labels.
"""

import hashlib
import zlib
from functools import cached_property
from pathlib import Path
from typing import override

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import PAIR_KEYS
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, Note
from chirogan.scans.reading import as_ink, read_picture
from chirogan.scans.source import DETAIL, Images, Read

HALVES = ("left", "right")


class Pairs(Images):
    def __init__(self, path: Path, side: str) -> None:
        """`side` is a half of each picture in the folder `path`, or else one of its subfolders.

        The path may end in a pattern, such as `0_*` for one of the fonts in a folder of zi2zi's.
        """
        folder = path if path.is_dir() else path.parent
        self.pairs_folder, self._side = folder.resolve(), side
        self._halved = side in HALVES and not (folder / side).is_dir()
        if not self._halved and not (folder / side).is_dir():
            raise SourceError(f"{path}#{side}: after # comes left, right or a subfolder's name")
        super().__init__(folder if self._halved else folder / side, pages=False)
        self.name = f"{path}#{side}"
        self.files = [file for file in self.files if path == folder or file.match(path.name)]
        if not self.files:
            raise SourceError(f"{self.name}: matches no image")

    @override
    def digest(self) -> str:
        return hashlib.sha256(f"{self._side}{super().digest()}".encode()).hexdigest()

    @cached_property
    @override
    def _chars(self) -> dict[Path, str]:
        """A key for each name on any side. It is a hash, so that new files move few old ones."""
        assert self.pairs_folder
        names = {
            file.relative_to(self.pairs_folder).with_suffix("").parts[0 if self._halved else 1 :]
            for file in self.pairs_folder.rglob("*", recurse_symlinks=True)
            if file.suffix.lower() in IMAGE_SUFFIXES
        }
        if len(names) > (most := len(PAIR_KEYS) * 9 // 10):
            raise SourceError(f"{self.name}: has over {most:,} pairs")
        keys, taken = {}, set()
        for name in sorted(names):
            place = zlib.crc32(ascii(name).encode()) % len(PAIR_KEYS)
            while place in taken:
                place = (place + 1) % len(PAIR_KEYS)
            taken.add(place)
            keys[name] = chr(PAIR_KEYS[place])
        return {
            file: self._labels[file] or keys[file.relative_to(self._root).with_suffix("").parts]
            for file in self.files
        }

    @override
    def _clean(self, file: Path) -> Read:
        try:
            picture, _ = read_picture(file, DETAIL)
        except SourceError as error:
            return Note("unreadable", self._relative(file), str(error))
        width, height = picture.size
        if abs(width / height - (2 if self._halved else 1)) > 0.05:
            shape = "two squares side by side" if self._halved else "a square"
            return Note("skipped", self._relative(file), f"is not {shape}")
        left = width - height if self._halved and self._side == "right" else 0
        return as_ink(picture.crop((left, 0, left + height, height)))
