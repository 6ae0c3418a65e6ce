"""A project: a folder of one writer's samples, which the studio fills and the commands can read.

Its record says all that can change, and is replaced whole under a lock. Every file that the record
names is written before the record, under a hash of its content, and never changed. So two writers,
or one that is killed, lose nothing.
"""

import hashlib
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from filelock import BaseFileLock, FileLock

from chirogan.errors import ChiroganError, SourceError
from chirogan.files import PROJECT_FILE, require_unused, write_bytes
from chirogan.glyphs.fonts import Font
from chirogan.scans.source import Images

FORMAT_VERSION = 1
FILES, INBOX, FONTS, DRAFT = "files", "inbox", "fonts", "font.draft"
_OPEN = threading.Lock()  # Windows cannot replace a file that another request is reading
_STORED = re.compile(r"[0-9a-f]{20}\.[0-9a-z]+")


@dataclass
class Sample:
    file: str
    label: str
    """Empty if nobody knows which character it is. It is then not used."""
    guess: str = ""
    doubted: bool = False
    dropped: bool = False
    page: str = ""
    """The picture that it was cut from, if any."""
    box: list[int] = field(default_factory=list)


@dataclass
class Record:
    samples: dict[str, Sample] = field(default_factory=dict)
    """Under keys that stay when a box is corrected, in the order in which they came."""
    pages: dict[str, str] = field(default_factory=dict)
    """For each page's picture, the name of its photo."""
    originals: dict[str, str] = field(default_factory=dict)
    """The same for each file that was read."""
    font: str = ""
    """A half-made font to complete."""
    settings: dict[str, str] = field(default_factory=dict)
    fonts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What is known of each font that was made, under its file's name."""

    def used(self) -> list[Sample]:
        """Those that nobody doubts come first."""
        kept = (each for each in self.samples.values() if each.label and not each.dropped)
        return sorted(kept, key=lambda each: each.doubted)


class Project:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.read()

    @classmethod
    def create(cls, path: Path) -> Self:
        require_unused(path)
        _write(path, Record())
        return cls(path)

    def read(self) -> Record:
        try:
            with _OPEN:
                stored = json.loads((self.path / PROJECT_FILE).read_bytes())
            if (version := stored.pop("format_version")) != FORMAT_VERSION:
                raise ChiroganError(
                    f"{self.path}: has format {version}, which needs a newer chirogan"
                )
            samples = {key: Sample(**each) for key, each in stored.pop("samples").items()}
            record = Record(samples, **stored)
            names = [
                *(each.file for each in samples.values()),
                *record.pages,
                *filter(None, [record.font]),
            ]
            if not all(map(_STORED.fullmatch, names)) or any(
                Path(f).name != f for f in record.fonts
            ):
                raise ValueError("it names a file outside the project")
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            raise ChiroganError(f"{self.path}: is no project, or a damaged one") from error
        return record

    def locked(self) -> BaseFileLock:
        return FileLock(self.path / ".record.lock")

    @contextmanager
    def changing(self) -> Iterator[Record]:
        with self.locked():
            yield (record := self.read())
            _write(self.path, record)

    def store(self, data: bytes, suffix: str) -> str:
        """Keep a file, and return its name."""
        if not (path := self.file(stored_name(data, suffix))).exists():
            write_bytes(path, data)
        return path.name

    def file(self, name: str) -> Path:
        return self.file_in(self.path, name)

    @staticmethod
    def file_in(project: Path, name: str) -> Path:
        if not _STORED.fullmatch(name):
            raise ChiroganError(f"{project}: has no file {name}")
        return project / FILES / name

    def samples(self, record: Record) -> Images | None:
        """As a source, if there are any."""
        labels = {self.file(each.file): each.label for each in record.used()}
        return Images(self.path, labels) if labels else None

    def font(self, record: Record) -> Font | None:
        return Font(self.file(record.font)) if record.font else None

    def source(self) -> Images | Font:
        """What the style is learned from."""
        if found := self.font(record := self.read()) or self.samples(record):
            return found
        raise SourceError(f"{self.path}: the project has no samples yet")


def stored_name(data: bytes, suffix: str) -> str:
    return hashlib.sha256(data).hexdigest()[:20] + suffix.lower()


def _write(folder: Path, record: Record) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}, ensure_ascii=False)
    with _OPEN:
        write_bytes(folder / PROJECT_FILE, text.encode(errors="replace"))
