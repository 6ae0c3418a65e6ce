"""A run's folder: who may write to it, and whether what it holds can be resumed."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock, Timeout

from chirogan.configs import run_file
from chirogan.configs.loading import dotted_to_yaml, flatten, load_config, settings_of
from chirogan.configs.schema import STAGES, Config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.errors import RunError
from chirogan.files import DRAFTS, MODEL_FILE, write_bytes, write_output
from chirogan.model import load, model_file
from chirogan.plugins import without_folder
from chirogan.training import checkpoint

# These do not change what is learned, so a resumed run may set them anew.
_FREE = ("run_dir", "trainer.", "log.", "judges.", "data.cache_dir", "data.tasks")


class Provenance(TypedDict):
    """What a run learned from. Its checkpoints and scores hold this, since nobody edits those."""

    settings: dict[str, Any]
    data: dict[str, str]
    """For each style, a hash of its glyphs."""


class RunFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        self.config_file = self.path / run_file.NAME
        self.model_file = self.path / MODEL_FILE
        self.samples_file = self.path / "samples.png"
        self.report_file = self.path / "report.txt"
        self.metrics_file = self.path / "metrics.json"
        """Written last, so it marks a finished run."""

    def checkpoint(self, stage: str) -> Path:
        return self.path / "checkpoints" / f"{stage}.ckpt"

    def latest(self, stages: tuple[str, ...] = STAGES) -> Path | None:
        """The checkpoint of the last of these stages that has one."""
        return next(filter(Path.is_file, map(self.checkpoint, reversed(stages))), None)

    def is_ours(self) -> bool:
        return run_file.is_run_file(self.config_file)

    @contextmanager
    def claimed(self, config: Config, data: GlyphDataModule) -> Iterator[None]:
        """Hold the folder for this run alone."""
        if any(self.path.glob("[!.]*")) and not self.is_ours():
            raise RunError(f"{self.path}: holds other files; name a new run_dir")
        with locked(self.path):
            if self.latest() or self.metrics_file.exists():
                self._require_same(config, data)
            elif self.model_file.exists():
                raise RunError(f"{self.path}: holds a model already; name a new run_dir")
            elif not self.is_ours() or load_config(str(self.config_file)) != config:
                self._write_config(config)
            for folder in (self.path, self.path / "checkpoints"):
                for draft in folder.glob(DRAFTS):  # left by a kill in the middle of a save
                    draft.unlink()
            yield

    def _write_config(self, config: Config) -> None:
        settings = settings_of(config)
        if self.path.resolve() != Path.cwd() / self.path or self.path.is_absolute():
            settings = run_file.within(Path.cwd(), settings)  # run_dir cannot tell where this is
        text = f"{run_file.HEADER}{run_file.FORMAT_VERSION}\n{dotted_to_yaml(settings)}"
        write_output(self.config_file, text.encode())

    def provenance(self) -> Provenance:
        """A run of release 0.1.0 recorded no settings, and a finished one no data."""
        if self.metrics_file.exists() and (found := self.read_metrics().get("provenance")):
            return found
        state = checkpoint.read(latest) if (latest := self.latest()) else {}
        return Provenance(settings=state.get("settings", {}), data=state.get("data", {}))

    def _require_same(self, config: Config, data: GlyphDataModule) -> None:
        recorded, stored = self.provenance(), load_config(str(self.config_file))
        old, new = recorded.get("settings") or portable_settings(stored), portable_settings(config)
        old = learned_settings(Config()) | old  # with the keys that were added since
        changes = [
            f"{key} was {old[key]} and is now {value}"
            for key, value in new.items()
            if old[key] != value
        ]
        starts = [
            each.start_from and Path(each.start_from).expanduser().resolve()
            for each in (stored, config)
        ]
        if starts[0] != starts[1]:
            changes.append(f"start_from was {stored.start_from} and is now {config.start_from}")
        if changes:
            more = [f"and {len(changes) - 4} more"] if len(changes) > 4 else []
            shown = "; ".join(changes[:4] + more)
            raise RunError(
                f"{self.path}: holds a run with other settings ({shown}); name a new run_dir"
            )
        then, now = recorded.get("data"), data.identities()
        if not then and self.model_file.exists():
            settings = load(self.model_file).settings
            then, now = {s: settings.digests.get(s, "") for s in settings.styles}, data.digests()
        if changed := [style for style, key in (then or {}).items() if key and now[style] != key]:
            raise RunError(
                f"{self.path}: the glyphs of {', '.join(changed)} changed since it began; "
                "name a new run_dir"
            )

    def write_metrics(self, metrics: dict[str, Any]) -> None:
        content = {"format_version": run_file.FORMAT_VERSION} | metrics
        # With no receipt, since nothing may replace it: not even an evaluation's file of this name.
        write_bytes(self.metrics_file, json.dumps(content, indent=1, ensure_ascii=False).encode())

    def read_metrics(self) -> dict[str, Any]:
        try:
            metrics: dict[str, Any] = json.loads(self.metrics_file.read_bytes())
            metrics["validation"].items()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise RunError(
                f"{self.metrics_file}: is damaged; delete it, and the same command makes it again"
            ) from error
        return metrics


def learned_settings(config: Config) -> dict[str, Any]:
    return {key: value for key, value in flatten(asdict(config)) if not key.startswith(_FREE)}


def portable_settings(config: Config) -> dict[str, Any]:
    """Without paths, which can be spelled in many ways. What counts is what their files hold."""
    paths = ("data.styles.", "data.charset", "data.fonts", "start_from")
    settings = {k: v for k, v in learned_settings(config).items() if not k.startswith(paths)}
    if config.init:
        digest = hashlib.sha256(model_file(config.init).read_bytes()).hexdigest()
        settings["init"] = f"the model {digest[:12]}"
    for key, value in settings.items():
        if key.endswith(".kind"):
            settings[key] = without_folder(value)
        elif key.endswith(".losses"):
            settings[key] = list(map(without_folder, value))
    return settings | {"data.styles": list(config.data.styles)}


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
