"""A W&B sweep file, read as a search space for Optuna."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from optuna import distributions, samplers

from chirogan.configs.yaml_files import read_yaml
from chirogan.errors import ConfigError

LONGEST_AXIS = 10_000  # values of one parameter of a grid
_PLACEHOLDER = "${args_no_hyphens}"


@dataclass
class SweepFile:
    arguments: list[str]
    """What the command passes to `chirogan train` before the swept values."""
    space: dict[str, distributions.BaseDistribution]
    weights: dict[str, list[float]]
    """The `probabilities` of those parameters that have them."""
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
            specs = dict(_parameters(tree))
            space = {key: _distribution(key, spec) for key, spec in specs.items()}
            weights = {k: _weights(k, s) for k, s in specs.items() if "probabilities" in s}
            method, goal = tree["method"], tree["metric"].get("goal", "minimize")  # as in W&B
            if method not in ("grid", "random", "bayes") or goal not in ("minimize", "maximize"):
                raise ValueError("method is grid, random or bayes, and goal minimize or maximize")
            sweep = cls(command[2:-1], space, weights, method, 0, tree["metric"]["name"], goal)
            if method == "grid":
                sweep.trials = math.prod(map(len, sweep._grid().values()))
                sweep.trials = min(sweep.trials, int(tree.get("run_cap", sweep.trials)))
            else:
                sweep.trials = int(tree["run_cap"])
        except KeyError as error:
            raise ConfigError(f"{path}: lacks {error}") from error
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            raise ConfigError(f"{path}: {error}") from error
        return sweep

    def sampler(self, trial: int) -> samplers.BaseSampler:
        """Seeded by the trial's number, so that a resumed sweep does not repeat its first draws."""
        sampler: samplers.BaseSampler = samplers.RandomSampler(seed=trial)
        if self.method == "bayes":
            sampler = samplers.TPESampler(seed=trial, n_startup_trials=4)
        fixed, chance = {}, random.Random(trial)
        if self.method == "grid":
            # Optuna's own grid works only inside `study.optimize`, which cannot resume a trial.
            for key, values in reversed(self._grid().items()):
                trial, place = divmod(trial, len(values))
                fixed[key] = values[place]
        else:
            for key, weights in self.weights.items():
                (fixed[key],) = chance.choices(_values(key, self.space[key]), weights)
        return samplers.PartialFixedSampler(fixed, sampler) if fixed else sampler

    def _grid(self) -> dict[str, Sequence[Any]]:
        return {key: _values(key, each) for key, each in self.space.items()}


def _parameters(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Under dotted keys, however they are nested."""
    for key, spec in tree["parameters"].items():
        if "parameters" in spec:
            yield from _parameters(spec, f"{prefix}{key}.")
        else:
            yield prefix + key, spec


def _values(key: str, distribution: distributions.BaseDistribution) -> Sequence[Any]:
    match distribution:
        case distributions.CategoricalDistribution(choices=choices):
            return choices
        case distributions.IntDistribution(low=low, high=high):
            return range(low, high + 1)
        case distributions.FloatDistribution(low=low, high=high, step=float(step)):
            if (count := round((high - low) / step) + 1) <= LONGEST_AXIS:
                return [min(high, round(low + n * step, 12)) for n in range(count)]
    raise ValueError(f"{key}: a grid needs `values`, whole `min` and `max`, or a short q_uniform")


def _weights(key: str, spec: dict[str, Any]) -> list[float]:
    weights = list(map(float, spec["probabilities"]))
    if len(weights) != len(spec["values"]) or min(weights) < 0 or abs(sum(weights) - 1) > 1e-6:
        raise ValueError(f"{key}: needs one of `probabilities` for each value, with a sum of 1")
    return weights


def _distribution(key: str, spec: dict[str, Any]) -> distributions.BaseDistribution:
    if "value" in spec or "values" in spec:
        choices = [spec["value"]] if "value" in spec else spec["values"]
        if not isinstance(choices, list):
            raise ValueError(f"{key}: `values` must be a list, such as [{choices}]")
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
    if kind == "q_uniform":  # W&B rounds to multiples of q, wherever the range starts
        q = Decimal(spec.get("q", 1))
        low, high = (float(round(Decimal(each) / q) * q) for each in (low, high))
        return distributions.FloatDistribution(low, high, step=float(q))
    return distributions.FloatDistribution(float(low), float(high), log=kind != "uniform")
