"""Writes that lose nothing: each is whole or not at all, and never replaces a user's own work."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chirogan.errors import ChiroganError

MODEL_FILE = "model.safetensors"  # in a run folder
PROJECT_FILE = "chirogan-project.json"  # in a project
PACKAGED = "pretrained"  # the name of the package's model
RECEIPTS = ".chirogan-written"
"""In each folder that we write into: a hash of the name and the content of each file we wrote."""
DRAFTS = ".*.[0-9]*.part"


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
    """For a file that is ours alone, such as a cache entry or a checkpoint."""
    with replacing(path) as file:
        file.write(data)


def write_output(path: Path, data: bytes) -> None:
    """For a file that users get. It replaces only a file that is still as we wrote it."""
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        require_replaceable(path)
        write_bytes(path, data)
    _note_receipt(path)


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """The same for a folder that is one document, as a UFO is. It gives a path to write it at."""
    require_replaceable(path)
    draft = _draft(path)
    draft.mkdir()
    try:
        yield draft / path.name
        require_replaceable(path)
        if path.exists():
            path.rename(draft / ".earlier")
        (draft / path.name).rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _note_receipt(path)


def _note_receipt(path: Path) -> None:
    if (receipt := _receipt(path)) not in _receipts(path):
        with path.with_name(RECEIPTS).open("ab") as file:  # other processes may append too
            file.write(receipt + b"\n")


def require_replaceable(*paths: Path) -> None:
    """The check of `write_output`, which a command also makes before it starts its work."""
    for path in filter(os.path.lexists, paths):
        if not path.is_file() and not (path.is_dir() and path.suffix.lower() == ".ufo"):
            raise ChiroganError(f"{path}: is a folder or a broken link; name a new file")
        if (path.is_dir() or path.stat().st_size) and not is_ours(path):
            raise ChiroganError(
                f"{path}: exists, and chirogan did not write it, or it was changed since; "
                "choose another name, or move it away"
            )


def is_ours(path: Path) -> bool:
    """Whether the file is there, and still as `write_output` wrote it."""
    return path.exists() and _receipt(path) in _receipts(path)


def _receipt(path: Path) -> bytes:
    if path.is_dir():
        digest = hashlib.sha256(b"".join(map(_receipt, sorted(path.glob("[!.]*")))))
    else:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    digest.update(os.fsencode(path.name))
    return digest.hexdigest().encode()


def _receipts(path: Path) -> list[bytes]:
    receipts = path.with_name(RECEIPTS)
    return receipts.read_bytes().split() if receipts.is_file() else []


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
    """Hidden files, such as the one that macOS leaves in a folder, do not count."""
    if os.path.lexists(path) and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise ChiroganError(f"{path}: already exists; name a new or an empty folder")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder whose files appear at `path` once all are written."""
    require_unused(path)
    draft = _draft(Path(os.path.realpath(path)))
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
