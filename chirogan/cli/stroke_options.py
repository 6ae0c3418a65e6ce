"""The options of `chirogan strokes`. This imports nothing large, so that help is instant."""

import argparse
from pathlib import Path
from typing import Any

CONTROLS = ("length", "weight", "slant", "taper", "curvature")
FIGURES = {
    "single": "modes from one sample",
    "modes": "the first three modes from many",
    "placement": "the effect of the landmarks' places",
    "yong": "永 in new styles from four samples",
}
_SOURCES = "fonts, images or folders of them, SVG files, or `hanzi` for the stroke data"


def add_to(commands: Any) -> None:
    about = "model strokes statistically, and write characters and fonts with them"
    strokes = commands.add_parser("strokes", help=about, description=about)
    strokes.set_defaults(module="strokes")
    jobs = strokes.add_subparsers(dest="job", required=True, metavar="JOB")

    def job(name: str, about: str, out: str) -> argparse.ArgumentParser:
        parser: argparse.ArgumentParser = jobs.add_parser(name, help=about, description=about)
        parser.add_argument("--out", required=True, type=Path, metavar=out)
        return parser

    landmarks = job("landmarks", "find landmarks on samples of a stroke, to edit", "FILE.json")
    landmarks.add_argument("sources", nargs="+", metavar="SOURCE", help=_SOURCES)
    fit = job("fit", "make a stroke's model", "MODEL.json")
    fit.add_argument("sources", nargs="+", metavar="SOURCE", help=f"landmark files, or {_SOURCES}")
    fit.add_argument("--modes", type=int, default=10, help="to keep (default 10)")
    sample = job("sample", "draw strokes from a model", "FILE.png|FILE.svg")
    sample.add_argument("model", type=Path, metavar="MODEL.json")
    sample.add_argument("--count", type=int, help="of random strokes (default 10 with no setting)")
    sample.add_argument("--seed", type=int, default=0)
    compose = job("compose", "write a text or a font in a new style", "DIR|FILE.png|.svg|.ttf")
    compose.add_argument("--text", help="by default all the data's characters")
    compose.add_argument("--charset", metavar="SET|FILE", help="further characters")
    compose.add_argument("--order", choices=["rows", "columns"], help="columns run from the right")
    compose.add_argument("--like", metavar="SOURCE", help="a font or labelled images to take after")
    compose.add_argument("--seed", type=int, help="start from a random style")
    compose.add_argument("--name", help="a font's family name; by default its file's")
    restore = job("restore", "redraw a worn stroke whole", "FILE.png|FILE.svg")
    restore.add_argument("model", type=Path, metavar="MODEL.json")
    restore.add_argument("image", metavar="IMAGE")
    figure = job("figure", "repeat one of the paper's experiments", "FILE.png")
    figure.add_argument("name", choices=FIGURES, help="; ".join(map(": ".join, FIGURES.items())))
    figure.add_argument("sources", nargs="*", metavar="SOURCE", help="in place of the samples")
    figure.add_argument("--seed", type=int, default=0)

    for parser in (landmarks, fit, figure):
        parser.add_argument("--char", help="the character to take from each source, such as 一")
        parser.add_argument("--stroke", type=int, metavar="N", help="cut out this one, from 1")
        parser.add_argument("--all", action="store_true", help="from `hanzi`, all of that type")
    for parser in (landmarks, fit):
        parser.add_argument("--count", type=int, default=24, help="of landmarks (default 24)")
        parser.add_argument(
            "--threshold", type=float, default=135, help="a corner's angle is less (default 135)"
        )
    for parser in (landmarks, fit, figure, compose):
        parser.add_argument("--data", help="Make Me a Hanzi's; by default the package's")
        parser.add_argument("--labels", metavar="FILE.json", help="names of the strokes' types")
    for parser in (sample, compose):
        style = parser.add_argument_group("the style, in standard deviations from -3 to 3")
        for control in CONTROLS:
            style.add_argument(f"--{control}", type=float, metavar="SD")
        style.add_argument("--b", type=float, nargs="+", metavar="SD", help="the first modes")
