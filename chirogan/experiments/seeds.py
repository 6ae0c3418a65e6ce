"""One recipe trained from several seeds, each in a folder and a process of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chirogan.configs.schema import Config
from chirogan.errors import RunError
from chirogan.experiments.reuse import train_apart
from chirogan.experiments.run_folder import RunFolder
from chirogan.files import require_replaceable, write_output
from chirogan.metrics.report.tables import over_seeds

TABLE = "results.md"


def seed_folders(path: Path) -> list[Path]:
    return sorted(each for each in path.glob("seed-[0-9]*") if each.is_dir())


def train_seeds(config: Config, seeds: Sequence[int]) -> str:
    """Train or resume each. Write the table of their validation scores, and return it."""
    folder = Path(config.run_dir).expanduser()
    if any(folder.glob("[!.]*")) and not any(folder.glob("seed-[0-9]*")):
        raise RunError(f"{folder}: holds other files; name a new run_dir")
    require_replaceable(folder / TABLE)
    runs = [replace(config, seed=seed, run_dir=str(folder / f"seed-{seed}")) for seed in seeds]
    for run in runs:
        try:
            train_apart(run, [])
        except RunError as error:
            raise RunError(f"{run.run_dir}: {error}") from error
    scores = [RunFolder(run.run_dir).read_metrics()["validation"] for run in runs]
    groups = {name: [each[name] for each in scores] for name in scores[0] if name.count("/") < 2}
    table = over_seeds("On the validation characters", groups).markdown()
    write_output(folder / TABLE, table.encode())
    return table
