"""`chirogan train`, `chirogan export` and `chirogan sweep`."""

import io
import logging
import shlex
import sys
import warnings
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from chirogan.configs.explaining import explained
from chirogan.configs.loading import load_config
from chirogan.errors import ChiroganError
from chirogan.plugins import is_class


def train(arguments: Namespace) -> None:
    config = load_config(*arguments.settings)  # a mistake shows before Lightning's slow import
    if arguments.show:
        if isinstance(sys.stdout, io.TextIOWrapper):  # YAML is UTF-8, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8")
        print(explained(config), end="")
        return
    if arguments.seeds is not None:
        seeds = [load_config(f"seed={each}").seed for each in arguments.seeds.split(",")]
        if len(set(seeds)) < max(2, len(seeds)):
            raise ChiroganError("--seeds needs two or more different seeds, such as 0,1,2")
        from chirogan.experiments.seeds import train_seeds

        print(f"\n{train_seeds(config, seeds)}")
        return
    from chirogan.lightning_modules import run

    for name in ("lightning.pytorch", "lightning.fabric"):  # banners and tips, once for each stage
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", category=FutureWarning, module="lightning")
    if not (metrics := run.train(config)):
        return
    shown = {"iou": "IoU {:.3f}", "ink": "ink {:.0%}", "ser": "SER {:.1%}", "cer": "CER {:.1%}"}
    lines = []
    for name, group in metrics["validation"].items():
        cells = [form.format(group[m]["value"]) for m, form in shown.items() if "value" in group[m]]
        if cells and name.count("/") < 2:
            lines.append(f"{name:<22} {'   '.join(cells)}")
    if lines:
        print("On validation characters:", *lines, sep="\n")
    folder, style = Path(config.run_dir), list(config.data.styles)[-1]
    kinds = filter(is_class, (config.networks.rnet.kind, config.networks.tnet.kind))
    model = shlex.join(
        ["--model", str(folder), *(f"--import={k}" for k in kinds), "--style", style]
    )
    print(f"See {folder / 'samples.png'}, then try")
    print(f"  chirogan translate {model} --text 永和九年 --out yonghe.png")
    print(f"  chirogan font {model} --out {shlex.quote(f'{style}.ttf')}")


def export(arguments: Namespace) -> None:
    config = load_config("copy", *arguments.settings)  # a preset that any data fits
    from chirogan.experiments import picture_folders

    counts = picture_folders.export(config.data, arguments.out)
    print(f"{arguments.out}: {', '.join(f'{n} in {split}' for split, n in counts.items())}")


def sweep(arguments: Namespace) -> None:
    if not find_spec("optuna"):
        raise ChiroganError("a local sweep needs Optuna: pip install optuna")
    from chirogan.experiments.sweep import Sweep

    search = Sweep(arguments.file, arguments.settings, arguments.trials)
    print(f"\n{search.run()}\nThe best settings are in {search.folder / 'best.yaml'}")
