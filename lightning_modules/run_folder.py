"""A run's folder: who may write to it, and whether what it holds can be resumed."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from chirogan.configs.loading import flatten, load_config, to_yaml
from chirogan.configs.schema import STAGES, Config
from chirogan.errors import RunError
from chirogan.files import MODEL_FILE, write_bytes

FORMAT_VERSION = 1
_HEADER = "# A chirogan run, format "
# These do not change what is learned, so a resumed run may set them anew.
_FREE = ("run_dir", "trainer.", "log.", "judges.", "data.cache_dir", "data.tasks")


class RunFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        self.config_file = self.path / "config.yaml"
        self.model_file = self.path / MODEL_FILE
        self.samples_file = self.path / "samples.png"
        self.metrics_file = self.path / "metrics.json"
        """Written last, so it marks a finished run."""

    def checkpoint(self, stage: str) -> Path:
        return self.path / "checkpoints" / f"{stage}.ckpt"

    def latest(self, stages: tuple[str, ...] = STAGES) -> Path | None:
        """The checkpoint of the last of these stages that has one."""
        return next(filter(Path.is_file, map(self.checkpoint, reversed(stages))), None)

    @contextmanager
    def claimed(self, config: Config) -> Iterator[None]:
        """Hold the folder for this run alone."""
        if any(self.path.glob("[!.]*")) and not self.is_ours():
            raise RunError(f"{self.path}: holds other files; name a new run_dir")
        with locked(self.path):
            if self.latest() or self.metrics_file.exists():
                self._require_same(config)
            else:
                text = f"{_HEADER}{FORMAT_VERSION}\n{to_yaml(config)}"
                write_bytes(self.config_file, text.encode())
            for draft in self.path.rglob(".*.part"):  # left by a kill in the middle of a save
                draft.unlink()
            yield

    def is_ours(self) -> bool:
        """Raises for a run of a later format, which is neither to be read nor replaced."""
        text = self.config_file.read_bytes() if self.config_file.is_file() else b""
        header = re.search(_HEADER.encode() + rb"(\d+)", text)
        if header and (version := int(header[1])) != FORMAT_VERSION:
            raise RunError(f"{self.path}: has format {version}, which needs a newer chirogan")
        return bool(header)

    def _require_same(self, config: Config) -> None:
        old, new = (learned_settings(each) for each in (load_config(str(self.config_file)), config))
        changes = [
            f"{key} was {old.get(key)} and is now {new.get(key)}"
            for key in old | new
            if old.get(key) != new.get(key)
        ]
        if changes:
            shown = "; ".join(changes[:4]) + (f"; and {len(changes) - 4} more" * (len(changes) > 4))
            raise RunError(
                f"{self.path}: holds a run with other settings ({shown}); name a new run_dir"
            )

    def write_metrics(self, metrics: dict[str, Any]) -> None:
        text = json.dumps(
            {"format_version": FORMAT_VERSION} | metrics, indent=1, ensure_ascii=False
        )
        write_bytes(self.metrics_file, text.encode())

    def read_metrics(self) -> dict[str, Any]:
        metrics: dict[str, Any] = json.loads(self.metrics_file.read_bytes())
        return metrics


def learned_settings(config: Config) -> dict[str, Any]:
    return {key: value for key, value in flatten(asdict(config)) if not key.startswith(_FREE)}


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder. The system lets go of it however this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise RunError(f"{folder}: another run is using it") from None
    with lock:
        yield
