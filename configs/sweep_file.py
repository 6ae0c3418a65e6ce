"""A W&B sweep file, read as a search space for Optuna."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from optuna import distributions, samplers

from chirogan.configs.loading import read_yaml
from chirogan.errors import ConfigError

_PLACEHOLDER = "${args_no_hyphens}"


@dataclass
class SweepFile:
    arguments: list[str]
    """What the command passes to `chirogan train` before the swept values."""
    space: dict[str, distributions.BaseDistribution]
    method: str
    trials: int
    metric: str
    goal: Literal["minimize", "maximize"]

    @classmethod
    def read(cls, path: Path) -> "SweepFile":
        tree = read_yaml(path)
        try:
            command = tree["command"]
            if command[:2] != ["chirogan", "train"] or command[-1] != _PLACEHOLDER:
                raise ValueError(f"command must be [chirogan, train, ..., {_PLACEHOLDER}]")
            space = {key: _distribution(key, spec) for key, spec in tree["parameters"].items()}
            method, goal = tree["method"], tree["metric"].get("goal", "minimize")  # as in W&B
            if method not in ("grid", "random", "bayes") or goal not in ("minimize", "maximize"):
                raise ValueError("method is grid, random or bayes, and goal minimize or maximize")
            sweep = cls(command[2:-1], space, method, 0, tree["metric"]["name"], goal)
            if method == "grid":
                sweep.trials = math.prod(map(len, sweep._grid().values()))
                sweep.trials = min(sweep.trials, int(tree.get("run_cap", sweep.trials)))
            else:
                sweep.trials = int(tree["run_cap"])
        except KeyError as error:
            raise ConfigError(f"{path}: lacks {error}") from error
        except (AttributeError, TypeError, ValueError) as error:
            raise ConfigError(f"{path}: {error}") from error
        return sweep

    def sampler(self, trial: int) -> samplers.BaseSampler:
        """Seeded by the trial's number, so that a resumed sweep does not repeat its first draws."""
        if self.method == "grid":
            points = itertools.product(*self._grid().values())
            point = dict(zip(self.space, next(itertools.islice(points, trial, None)), strict=True))
            # Optuna's own grid works only inside `study.optimize`, which cannot resume a trial.
            return samplers.PartialFixedSampler(point, samplers.RandomSampler())
        if self.method == "random":
            return samplers.RandomSampler(seed=trial)
        return samplers.TPESampler(seed=trial, n_startup_trials=4)

    def _grid(self) -> dict[str, Any]:
        grid = {key: getattr(each, "choices", None) for key, each in self.space.items()}
        if None in grid.values():
            raise ValueError("a grid needs `value` or `values` for each parameter")
        return grid


def _distribution(key: str, spec: dict[str, Any]) -> distributions.BaseDistribution:
    if "value" in spec or "values" in spec:
        choices = [spec["value"]] if "value" in spec else spec["values"]
        return distributions.CategoricalDistribution([str(choice) for choice in choices])
    low, high = spec["min"], spec["max"]
    whole = low.lstrip("-").isdecimal() and high.lstrip("-").isdecimal()
    kind = spec.get("distribution", "int_uniform" if whole else "uniform")
    if kind == "int_uniform":
        return distributions.IntDistribution(int(low), int(high))
    if kind not in ("uniform", "q_uniform", "log_uniform_values"):
        raise ValueError(
            f"{key}: {kind} is not int_uniform, uniform, q_uniform or log_uniform_values"
        )
    step = float(spec.get("q", 1)) if kind == "q_uniform" else None
    return distributions.FloatDistribution(
        float(low), float(high), log=kind == "log_uniform_values", step=step
    )
