"""`chirogan evaluate`."""

from argparse import Namespace
from pathlib import Path

from chirogan.configs.loading import OVERLAYS
from chirogan.experiments import evaluation
from chirogan.files import PACKAGED
from chirogan.metrics.report.tables import tables


def evaluate(arguments: Namespace) -> None:
    settings = [each for each in arguments.models if _is_setting(each)]
    models = [each for each in arguments.models if each not in settings] or [PACKAGED]
    names = "+".join(Path(model).resolve().name for model in models)[:60]
    out = arguments.out or Path("runs", f"evaluate-{names}-{arguments.split}")
    results = evaluation.evaluate(models, settings, out=out, split=arguments.split)
    _, totals, *others = tables(results)
    width = max(map(len, totals.header))
    for name, *cells in totals.rows:
        print(f"\n{name}")
        for title, cell in zip(totals.header[1:], cells, strict=True):
            print(f"  {title:<{width}}  {cell}")
    for table in others:
        if "Seeds" in table.header:
            print(f"\n{table.markdown()}", end="")
    print("", *totals.notes, f"The pictures and tables are in {out / evaluation.PAGE}", sep="\n")


def _is_setting(argument: str) -> bool:
    path = Path(argument)
    return path.suffix in (".yaml", ".yml") or (
        not path.exists() and ("=" in argument or argument in OVERLAYS)
    )
