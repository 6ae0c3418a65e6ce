"""Time ENet, each stage's step and inference on this machine's GPU, or on its CPU if it has none.

    python benchmarks/device.py [PRESET ...] [key=value ...]

Each step is timed through Lightning, as a run takes it, beside a plain PyTorch loop in eager fp32
on the same networks, losses and batches. On a GPU the results are first checked against the CPU's.
"""

import argparse
import copy
import itertools
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import median
from typing import Any

import torch

from chirogan import open_source, skeletonize
from chirogan.callbacks.base import StageCallback
from chirogan.configs import Config, load_config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.store import Batch
from chirogan.glyphs.charsets import gb2312
from chirogan.lightning_modules.run import MODULES
from chirogan.losses import paper
from chirogan.model import Model
from chirogan.training.launch import build_trainer
from chirogan.training.networks import Networks
from chirogan.training.stage import Stage

GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda", 0) if GPU else torch.device("cpu")
WARMUP = 6  # steps, which include the capture of a graph


def now() -> float:
    if GPU:
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds(work: Callable[[], object], repeats: int = 15) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return median(times)


class Stopwatch(StageCallback):
    def on_step(self, stage: Stage[Any]) -> None:
        if stage.step == WARMUP:
            self.start = now()

    def on_end(self, stage: Stage[Any]) -> None:
        self.per_step = (now() - self.start) / (stage.step - WARMUP)


class FailOnSync(StageCallback):
    def on_step(self, stage: Stage[Any]) -> None:
        torch.cuda.set_sync_debug_mode(
            "error" if WARMUP <= stage.step < stage.schedule.steps - 1 else 0
        )


def new_stage(
    config: Config, data: GlyphDataModule, name: str, steps: int, **trainer: Any
) -> Stage[Any]:
    config = copy.deepcopy(config)
    config.trainer = replace(config.trainer, **trainer)
    getattr(config, name).steps = steps
    return MODULES[name](config, data)


def fit(
    stage: Stage[Any], batches: GlyphDataModule | Iterable[Batch], *callbacks: StageCallback
) -> None:
    """With no validation and no row of losses, so that the meter keeps every step's."""
    stage._log_losses = lambda rate: None
    options = {"limit_val_batches": 0, "log_every_n_steps": 0}
    build_trainer(stage.config.trainer, list(callbacks), [], **options).fit(stage, batches)


def batches_of(stage: Stage[Any]) -> Iterable[Batch]:
    return map(stage.data.stream(stage).batch, range(stage.schedule.steps))


def plain_loop(stage: Stage[Any], batches: Iterable[Batch]) -> float:
    """Seconds a step, with torch's default Adam and no Lightning."""
    nets, schedule = stage.to(DEVICE).nets, stage.schedule
    adam = {
        n: torch.optim.Adam(nets[n].parameters(), 1e-4) for n in stage.generators + stage.critics
    }

    def descend(terms: dict[str, paper.Terms]) -> None:
        for name, loss in terms.items():
            adam[name].zero_grad()
            paper.total(loss).backward(inputs=list(nets[name].parameters()))
            adam[name].step()

    for step, batch in enumerate(batches):
        if step == WARMUP:
            start = now()
        for number, part in enumerate(batch.chunks(schedule.critic_steps), 1):
            with torch.set_grad_enabled(number == schedule.critic_steps):
                fakes = stage.generate(part)
            descend(stage.critic_terms(part, fakes))
        descend(stage.generator_terms(part, fakes))
    return (now() - start) / (step + 1 - WARMUP)


def check(config: Config, data: GlyphDataModule, ink: torch.Tensor) -> None:
    """Exit if the GPU's results stray from the CPU's."""
    rows = [
        ("ENet: pixels that differ", (skeletonize(ink.cuda()).cpu() != skeletonize(ink)).sum(), 0)
    ]
    torch.backends.cudnn.allow_tf32 = False
    for name in config.stages:
        reference = new_stage(config, data, name, 8, accelerator="cpu")
        batches = list(batches_of(reference))  # on the host, as a large set stays
        fit(reference, iter(batches))
        expected = reference.loss_meter.means()
        for precision, graphs, limit in (
            ("fp32", False, 0.01),
            ("fp32", True, 0.01),
            ("bf16", True, 0.1),
        ):
            stage = new_stage(config, data, name, 8, precision=precision, cuda_graphs=graphs)
            fit(stage, iter(batches))
            gap = max(
                abs(v - expected[k]) / (abs(expected[k]) + 0.1)
                for k, v in stage.loss_meter.means().items()
            )
            rows.append(
                (f"{name}, {precision}{', graph' * graphs}: worst loss over 8 steps", gap, limit)
            )
    model = reference.networks.model
    on_cpu = model.steps(ink[:64], model.styles[1]).result
    gap = (model.cuda().steps(ink[:64], model.styles[1]).result.cpu().int() - on_cpu).abs().max()
    rows.append(("translation: largest difference in grey levels", gap, 2))
    torch.backends.cudnn.allow_tf32 = True

    print("| Against the CPU | Difference | Limit |\n|---|---|---|")
    for label, gap, limit in rows:
        print(f"| {label} | {float(gap):.2g} | {limit} |", flush=True)
    if not all(gap <= limit for _, gap, limit in rows):
        raise SystemExit("The GPU does not agree with the CPU.")


def compile_generators(model: Model) -> None:
    """Not the critics, since a compiled graph has no second derivative for their penalty."""
    torch.compiler.reset()
    model.tnet.compile()
    model.rnet.logits = torch.compile(model.rnet.logits)


def time_steps(
    config: Config, data: GlyphDataModule, steps: int, rounds: int, compiled: bool
) -> None:
    variants: dict[str, dict[str, Any]] = {"Ours": {}}
    if GPU:
        variants |= {"No graph": {"cuda_graphs": False}, "No bf16": {"precision": "fp32"}}
    if compiled:
        variants["Compiled"] = {}
    print(f"\n| ms a step | Plain loop | {' | '.join(variants)} | Plain / ours |")
    print("|---" * (len(variants) + 3) + "|")
    for name in config.stages:
        times: dict[str, list[float]] = {}
        for _, label in itertools.product(range(rounds), ["Plain", *variants]):
            stage = new_stage(config, data, name, WARMUP + steps, **variants.get(label, {}))
            if label == "Compiled":
                compile_generators(stage.networks.model)
            if label == "Plain":
                per_step = plain_loop(stage, batches_of(stage))
            else:
                fit(stage, data, watch := Stopwatch(), *[FailOnSync()] * GPU)
                per_step = watch.per_step
            times.setdefault(label, []).append(1000 * per_step)
        cells = [median(each) for each in times.values()]
        row = " | ".join(f"{cell:.1f}" for cell in cells)
        print(f"| {name} | {row} | {cells[0] / cells[1]:.2f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=1 if GPU else 3)
    parser.add_argument("--no-check", action="store_true", help="for presets too slow for the CPU")
    parser.add_argument("--compile", action="store_true", help="try torch.compile too")
    arguments = parser.parse_args()
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    config = load_config("data.max_glyphs=1000", *arguments.settings)
    data = GlyphDataModule(config.data)
    data.setup()
    ink = torch.from_numpy(open_source("kai").glyphs(gb2312()[:1000], config.data.size).ink)
    where = torch.cuda.get_device_name() if GPU else f"CPU, {torch.get_num_threads()} threads"
    print(f"{where}; torch {torch.__version__}; {' '.join(arguments.settings) or 'quick'}\n")
    if GPU and not arguments.no_check:
        check(config, data, ink)

    data.place(DEVICE)
    time_steps(config, data, arguments.steps, arguments.rounds, arguments.compile)
    model, placed = Networks(config, data).model.to(DEVICE), ink.to(DEVICE)
    style = model.styles[-1]
    print("\n| 1,000 glyphs | ms |\n|---|---|")
    print(f"| ENet with pruning | {1000 * seconds(lambda: skeletonize(placed)):.1f} |")
    translate = seconds(lambda: model.translate_images(ink.numpy(), style=style), 3)
    print(f"| Translation, from the host and back | {1000 * translate:.0f} |")


if __name__ == "__main__":
    main()
