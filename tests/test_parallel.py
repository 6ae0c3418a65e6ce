"""Runs in processes of their own: several ranks, two nodes, signals and kills."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import chirogan
from chirogan.configs import load_config
from chirogan.lightning_modules.run import MODULES
from chirogan.training import checkpoint

STAGES = load_config("smoke").stages
SPY = Path(__file__).with_name("spy_on_ranks.py")
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
KILLS = int(os.environ.get("CHIROGAN_TEST_KILLS", 2))


def launch(*command, env=None, **options):
    return subprocess.Popen(
        [sys.executable, *map(str, command)], env=ONE_THREAD | (env or {}), **options
    )


def weights(folder):
    return chirogan.load(folder).state_dict()


@pytest.fixture(scope="module")
def spied(quiet, tmp_path_factory):
    """What each rank held after each step, on one rank and on two."""
    folder = tmp_path_factory.mktemp("spied")
    for ranks in (1, 2):
        arguments = (
            f"trainer.devices={ranks}",
            f"run_dir={folder / str(ranks)}",
            "log.validation_glyphs=3",
            "rnet.match=100",
        )
        assert launch(SPY, folder, "smoke", *quiet, *arguments).wait(200) == 0
    return [torch.load(folder / f"{name}.pt") for name in ("0-of-1", "0-of-2", "1-of-2")]


@pytest.mark.parametrize("stage", STAGES)
def test_ranks_stay_identical_and_update_as_one_process_would(spied, stage):
    alone, first, second = (each[stage] for each in spied)
    assert len(first) == 6
    for whole, a, b in zip(alone, first, second, strict=True):
        assert torch.equal(torch.stack([a["ink"], b["ink"]], 1).flatten(0, 1), whole["ink"])
        torch.testing.assert_close(a["weights"], b["weights"], rtol=0, atol=0)
        for name, gradient in whole["gradients"].items():
            assert (a["gradients"][name] - gradient).norm() <= 1e-3 * gradient.norm()
    assert first[-1]["scores"] == second[-1]["scores"]


def test_scores_on_a_set_of_odd_size_count_each_glyph_once(spied):
    alone, first, _ = (each["joint"][-1]["scores"] for each in spied)
    assert first == pytest.approx(alone, abs=1e-3)
    assert first["glyphs"] == 3


@pytest.mark.parametrize("launcher", ["torchrun", "srun"])
def test_two_nodes_on_loopback_finish(quiet, tmp_path, launcher):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "-m",
        "chirogan",
        "train",
        "smoke",
        *quiet,
        "trainer.num_nodes=2",
        f"run_dir={tmp_path}",
    ]

    def start(node):
        if launcher == "torchrun":
            place = f"--nnodes 2 --node-rank {node} --master-addr 127.0.0.1 --master-port {port}"
            return launch("-m", "torch.distributed.run", *place.split(), *command)
        slurm = {"NTASKS": 2, "NNODES": 2, "NTASKS_PER_NODE": 1, "JOB_ID": 1, "JOB_NAME": "test"}
        slurm |= {"PROCID": node, "NODEID": node, "LOCALID": 0, "NODELIST": "127.0.0.1"}
        variables = {f"SLURM_{name}": str(value) for name, value in slurm.items()}
        return launch(*command, env=variables | {"MASTER_PORT": str(port)})

    assert [node.wait(200) for node in [start(0), start(1)]] == [0, 0]
    assert json.loads((tmp_path / "metrics.json").read_bytes())["steps"] == 6 * len(STAGES)


def stamp(folder):
    return max((path.stat().st_mtime_ns for path in folder.glob("checkpoints/*.ckpt")), default=0)


def run_until_a_save(process, folder):
    before, deadline = stamp(folder), time.monotonic() + 120
    while stamp(folder) == before and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def finished_stages(folder):
    return sum(checkpoint.read(path)["finished"] for path in folder.glob("checkpoints/*.ckpt"))


def wait_for_a_moment(folder, seconds, *, in_a_save):
    """Wait `seconds`, or less if a stage ends or a save that is wanted begins. Say which."""
    deadline, before = time.monotonic() + seconds, finished_stages(folder)
    while time.monotonic() < deadline:
        if in_a_save and any(folder.glob("checkpoints/*.part")):
            return "in a save"
        if not in_a_save and finished_stages(folder) > before:
            return "between stages"
        time.sleep(0.001 if in_a_save else 0.02)
    return "in a step"


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_that_is_killed_ends_bit_for_bit_as_an_unbroken_one(quiet, tmp_path, ranks):
    """Set CHIROGAN_TEST_KILLS=20 for the long form."""
    steps = 10 + 2 * KILLS * (1 if ranks == 1 else 4)  # several ranks save only every tenth step
    command = ["-m", "chirogan", "train", "smoke", *quiet, f"trainer.devices={ranks}"]
    command += ["trainer.checkpoint_minutes=0", *(f"{stage}.steps={steps}" for stage in STAGES)]
    whole, broken, chance = tmp_path / "whole", tmp_path / "broken", random.Random(ranks)
    assert launch(*command, f"run_dir={whole}").wait(400) == 0

    for attempt in range(KILLS + 1):
        process = launch(*command, f"run_dir={broken}", start_new_session=True)
        run_until_a_save(process, broken)
        if not attempt:
            process.terminate()  # the first rank alone hears this, and all must stop
            assert process.wait(60) == 1
            continue
        moment = wait_for_a_moment(broken, chance.uniform(0, 0.6), in_a_save=attempt % 3 == 1)
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait(60) == -signal.SIGKILL
        print(f"killed {moment}, with {finished_stages(broken)} stages done")
    assert launch(*command, f"run_dir={broken}").wait(400) == 0
    torch.testing.assert_close(weights(broken), weights(whole), rtol=0, atol=0)


def test_each_rank_resumes_with_its_columns_of_the_pool(smoke, loaded, finished):
    state = checkpoint.read(finished / "checkpoints/rnet.ckpt")
    config = smoke("trainer.devices=2")
    stage = MODULES["rnet"](config, loaded(config))
    checkpoint.resume(state, stage, rank=1)
    assert stage.pools["D_R"].images.any()
    assert torch.equal(stage.pools["D_R"].images, state["pools"]["D_R.images"][:, [1, 3]])
