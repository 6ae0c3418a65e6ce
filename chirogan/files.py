"""Writes that leave either the whole new file or what was there before."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chirogan.errors import ChiroganError

MODEL_FILE = "model.safetensors"  # in a run folder
PACKAGED = "pretrained"  # the name of the package's model


def _draft(path: Path) -> Path:
    # A sibling, since a move across file systems is a copy.
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{os.getpid()}.part")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is written and on the disk."""
    draft = _draft(path)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        cause = error.strerror or error
        raise ChiroganError(f"{path}: cannot be written ({cause}), and is unchanged") from error
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def require_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ChiroganError(f"{path}: the name has to end in {' or '.join(suffixes)}")


def require_no_input(path: Path, inputs: Iterable[str | Path | None]) -> None:
    """Writing `path` must replace none of `inputs`, nor a file in a folder among them."""
    for each in (Path(each).expanduser() for each in inputs if each):
        both = path.exists() and each.exists()
        if both and (path.samefile(each) or path.resolve().is_relative_to(each.resolve())):
            raise ChiroganError(f"{path}: is one of the inputs; name a new file")


def require_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ChiroganError(f"{path}: already exists; name a new or an empty folder")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder whose files appear at `path` once all are written."""
    require_unused(path)
    draft = _draft(path.resolve())
    draft.mkdir()
    try:
        yield draft
        if path.exists():  # a shell may be standing in it, so it has to stay the same folder
            for file in draft.iterdir():
                shutil.move(file, path)
        else:
            draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
