from pathlib import Path

import optuna
import pytest
import torch
import yaml

import chirogan
from chirogan import configs
from chirogan.configs import load_config
from chirogan.configs.sweep_file import SweepFile
from chirogan.errors import ChiroganError
from chirogan.experiments.sweep import Sweep
from chirogan.lightning_modules.run import train

SHIPPED = Path(configs.__file__).parent / "sweeps/warp.yaml"
GRID = """
command: [chirogan, train, smoke, "${args_no_hyphens}"]
method: grid
metric: {name: val_iou/translate, goal: maximize}
parameters:
  tnet.lr: {values: [1e-3, 0.02]}
  joint.steps: {values: [0, 2]}
"""


def test_a_sweep_ranks_trials_survives_failures_resumes_and_reuses_stages(
    quiet, tmp_path, monkeypatch
):
    (tmp_path / "grid.yaml").write_text(GRID)
    folder = tmp_path / "sweep"
    sweep = Sweep(tmp_path / "grid.yaml", [*quiet, f"run_dir={folder}"])

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Sweep, "_score", interrupt)
        sweep.run()
    table = sweep.run()
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    assert sorted(row[2:] for row in rows) == [
        ["0.02", "0"],
        ["0.02", "2"],
        ["1e-3", "0"],
        ["1e-3", "2"],
    ]
    assert float(rows[0][1]) > float(rows[1][1])
    assert [row[1] for row in rows[2:]] == ["failed", "failed"]
    assert len(list(folder.glob("*/checkpoints/rnet.ckpt"))) == 1
    assert sweep.run() == table == (folder / "results.md").read_text()

    best = load_config(str(folder / "best.yaml"))
    assert (best.tnet.lr, best.stages, best.start_from) == (
        float(rows[0][2]),
        ["rnet", "tnet", "joint", "polish"],
        None,
    )
    later = max(rows[:2])  # it took its RNet from the other, and must equal a run of its own
    train(
        load_config(str(folder / "best.yaml"), f"tnet.lr={later[2]}", f"run_dir={tmp_path / 'own'}")
    )
    torch.testing.assert_close(
        *(chirogan.load(f).state_dict() for f in (tmp_path / "own", folder / f"trial-{later[0]}"))
    )
    with pytest.raises(ChiroganError, match="other settings"):
        Sweep(tmp_path / "grid.yaml", [*quiet, f"run_dir={folder}", "seed=1"]).run()


def test_a_swept_value_stays_text_in_the_table(quiet, tmp_path):
    head = GRID.partition("parameters:")[0]
    (tmp_path / "grid.yaml").write_text(head + 'parameters: {data.pairs: {values: ["<b>|*"]}}')
    with pytest.raises(ChiroganError, match="no trial finished"):
        Sweep(tmp_path / "grid.yaml", [*quiet, f"run_dir={tmp_path / 'sweep'}"]).run()
    assert (tmp_path / "sweep/results.md").read_text().endswith("| failed | \\<b\\>\\|\\* |\n")


def test_the_shipped_file_as_an_agent_would_pass_it(monkeypatch):
    from wandb.sdk.launch.sweeps.utils import create_sweep_command_args

    file = yaml.safe_load(SHIPPED.read_text())
    values = dict(zip(file["parameters"], (5e-05, 0.0123, 8.0), strict=True))
    passed = create_sweep_command_args({"args": {k: {"value": v} for k, v in values.items()}})
    monkeypatch.setenv("WANDB_SWEEP_ID", "sweep")
    for trial in ("abc", "def"):
        monkeypatch.setenv("WANDB_RUN_ID", trial)
        config = load_config(*file["command"][2:-1], *passed["args_no_hyphens"])
        assert (config.tnet.lr, config.tnet.bend, config.tnet.batch_size) == (5e-05, 0.0123, 8)
        assert (config.run_dir, config.log.wandb) == (f"runs/quick-{trial}", "online")


def test_the_shipped_file_as_a_local_search_space():
    file = SweepFile.read(SHIPPED)
    assert file.space["tnet.lr"] == optuna.distributions.FloatDistribution(0.0005, 0.008, log=True)
    rates = set()
    for number in range(file.trials):
        values = optuna.create_study(sampler=file.sampler(number)).ask(file.space).params
        rates.add(load_config(*file.arguments, *(f"{k}={v}" for k, v in values.items())).tnet.lr)
    assert len(rates) == 12


def draws(tmp_path, method, parameters):
    head = GRID.partition("parameters:")[0].replace("grid", f"{method}\nrun_cap: 40")
    (tmp_path / "a.yaml").write_text(f"{head}parameters: {parameters}")
    file = SweepFile.read(tmp_path / "a.yaml")
    studies = (optuna.create_study(sampler=file.sampler(n)) for n in range(file.trials))
    return [value for study in studies for value in study.ask(file.space).params.items()]


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_parameters_mean_what_they_do_in_wandb(tmp_path):
    stepped = draws(tmp_path, "random", "{seed: {distribution: q_uniform, min: 3, max: 13, q: 4}}")
    assert {value for _, value in stepped} == {4, 8, 12}
    weighted = draws(tmp_path, "random", "{seed: {values: [1, 2, 3], probabilities: [0, 1, 0]}}")
    assert set(weighted) == {("seed", "2")}
    nested = draws(tmp_path, "grid", "{tnet: {parameters: {steps: {min: 1, max: 3}}}}")
    assert nested == [("tnet.steps", steps) for steps in (1, 2, 3)]
    assert load_config("tnet={'steps': 2}").tnet.steps == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tnet.lr", "tnet.rate", "tnet.rate is not a setting"),
        ("method: grid", "method: bayes", "lacks 'run_cap'"),
        ("values: [0, 2]", "min: 1.5, max: 3", "a grid needs"),
        ("values: [0, 2]", "min: 1, max: 3, distribution: beta", "beta is not"),
        ("values: [0, 2]", "values: 16", "must be a list"),
        ("val_iou/translate", "loss", "the metric must"),
        ("chirogan, train", "python, x.py", "command must"),
    ],
)
def test_a_bad_file_fails_before_any_trial(tmp_path, old, new, message):
    (tmp_path / "bad.yaml").write_text(GRID.replace(old, new))
    with pytest.raises(ChiroganError, match=message):
        Sweep(tmp_path / "bad.yaml", [])
