"""Cache entries of tensors. Each has a checksum, since a crash can leave zeros in a file."""

import json
import zlib
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from chirogan.files import write_bytes

type Entry = tuple[dict[str, Tensor], dict[str, Any]]
"""Tensors, and whatever else JSON can hold."""


def write_entry(path: Path, tensors: dict[str, Tensor], about: dict[str, Any]) -> Entry:
    tensors, text = (
        {name: each.cpu().contiguous() for name, each in tensors.items()},
        json.dumps(about),
    )
    header = {"about": text, "checksum": _checksum(tensors, text)}
    write_bytes(path, safetensors.torch.save(tensors, header))
    return tensors, about


def read_entry(path: Path) -> Entry | None:
    """None if it is missing or damaged, and so has to be made."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            names, header = file.keys(), file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in names}
    except (FileNotFoundError, safetensors.SafetensorError):
        return None
    if header.get("checksum") != _checksum(tensors, header.get("about", "")):
        return None
    return tensors, json.loads(header["about"])


def _checksum(tensors: dict[str, Tensor], text: str) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, total)
    return str(total)
