"""A sweep on this machine, with Optuna in place of W&B's server.

Each trial is a run in a process of its own, so that no failure takes the sweep with it. A trial
starts from another's checkpoint wherever their settings agree up to that stage.
"""

import logging
import warnings
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

from chirogan.configs.loading import SWEEPS, flatten, load_config, to_yaml
from chirogan.configs.schema import Config
from chirogan.configs.sweep_file import SweepFile
from chirogan.errors import ConfigError, RunError
from chirogan.experiments.reuse import settings_up_to, train_apart
from chirogan.experiments.run_folder import RunFolder, locked
from chirogan.files import require_replaceable, write_output
from chirogan.metrics.measures import IN_TRAINING
from chirogan.metrics.report.tables import literal
from chirogan.metrics.scores import logged

log = logging.getLogger(__name__)


class Sweep:
    def __init__(self, path: Path, arguments: list[str], trials: int | None = None) -> None:
        """`arguments` apply to every trial, except `run_dir`, which names the sweep's folder."""
        self.file = SweepFile.read(SWEEPS.get(str(path), path))
        if trials is not None:
            if trials < 1:
                raise ConfigError("a sweep needs at least one trial")
            self.file.trials = min(self.file.trials, trials)
        self._arguments = [*self.file.arguments, f"run_dir=runs/sweep-{path.stem}", *arguments]
        base = load_config(*self._arguments)
        self.folder = Path(base.run_dir).expanduser()
        known = dict(flatten(asdict(base)))
        if unknown := [k for k in self.file.space if k not in known and "data.styles." not in k]:
            raise ConfigError(f"{path}: {unknown[0]} is not a setting")
        usable = [name for name, m in IN_TRAINING.items() if base.judges.in_training or not m.needs]
        # Here both names mean the final score. Only W&B's search would read the earlier ones.
        self._metric = self.file.metric.replace("final_", "val_", 1)
        if not self._metric.startswith(tuple(f"val_{name}/" for name in usable)):
            raise ConfigError(
                f"{path}: the metric must be a score such as final_iou/translate; "
                "final_ser and final_cer need judges.in_training=true"
            )
        space = {key: repr(each) for key, each in self.file.space.items()}
        self._identity = [
            settings_up_to(base),
            base.stages,
            space,
            self._metric,
            self.file.goal,
        ]

    def run(self) -> str:
        """Run or resume the trials. Write `best.yaml` and `results.md`, and return the latter."""
        require_replaceable(self.folder / "results.md", self.folder / "best.yaml")
        ours = self.folder / ".lock", self.folder / "trial-0.yaml"
        if any(self.folder.glob("[!.]*")) and not any(map(Path.exists, ours)):
            raise RunError(f"{self.folder}: holds other files; name a new run_dir")
        with locked(self.folder):
            study = self._open_study()
            for trial in study.get_trials(states=[TrialState.RUNNING]):
                self._complete(study, trial.number)
            while (number := len(study.trials)) < self.file.trials:
                study.sampler = self.file.sampler(number)
                study.ask(self.file.space)
                self._complete(study, number)
            return self._report(study)

    def _open_study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
        study = optuna.create_study(
            storage=f"sqlite:///{self.folder / 'study.db'}",
            study_name="sweep",
            direction=self.file.goal,
            load_if_exists=True,
        )
        settings, *rest = study.user_attrs.get("identity", self._identity)
        settings = settings_up_to(Config()) | settings  # with the keys that were added since
        if study.trials and [settings, *rest] != self._identity:
            raise RunError(f"{self.folder}: holds a sweep with other settings; name a new run_dir")
        study.set_user_attr("identity", self._identity)
        return study

    def _config(self, number: int, values: Mapping[str, Any]) -> Config:
        swept = [f"{k}={v:.12g}" if isinstance(v, float) else f"{k}={v}" for k, v in values.items()]
        return load_config(*self._arguments, *swept, f"run_dir={self.folder / f'trial-{number}'}")

    def _complete(self, study: optuna.Study, number: int) -> None:
        values = study.trials[number].params
        log.info(f"\nTrial {number}: {' '.join(f'{k}={v}' for k, v in values.items())}")
        try:
            if values.keys() != self.file.space.keys():
                raise RunError("it was cut off while its values were being chosen")
            study.tell(number, self._score(study, self._config(number, values)))
        except (ConfigError, RunError) as error:
            log.info(f"Trial {number} failed: {error}")
            study.tell(number, state=TrialState.FAIL)

    def _score(self, study: optuna.Study, config: Config) -> float:
        finished = study.get_trials(states=[TrialState.COMPLETE])
        train_apart(config, [self._config(trial.number, trial.params) for trial in finished])
        scores = logged(RunFolder(config.run_dir).read_metrics()["validation"])
        if self._metric not in scores:
            raise RunError(f"it has no score {self.file.metric}")
        return scores[self._metric]

    def _report(self, study: optuna.Study) -> str:
        sign = -1 if self.file.goal == "maximize" else 1
        ranked = sorted(study.trials, key=lambda t: (t.value is None, sign * (t.value or 0)))
        rows = [["Trial", self.file.metric, *self.file.space], ["---"] * (2 + len(self.file.space))]
        for trial in ranked:
            values = (trial.params.get(key, "") for key in self.file.space)
            cells = [f"{v:.4g}" if isinstance(v, float) else literal(str(v)) for v in values]
            score = "failed" if trial.value is None else f"{trial.value:.4f}"
            rows.append([str(trial.number), score, *cells])
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        write_output(self.folder / "results.md", table.encode())
        if not ranked or ranked[0].value is None:
            raise RunError(f"{self.folder}: no trial finished")
        best = replace(self._config(ranked[0].number, ranked[0].params), run_dir="")
        write_output(self.folder / "best.yaml", to_yaml(best).encode())
        return table
