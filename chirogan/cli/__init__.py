"""The `chirogan` command. A command's code is imported only when it runs, so help is instant."""

import argparse
import ctypes
import importlib
import io
import logging
import os
import platform
import signal
import sys
from pathlib import Path

from chirogan import __version__, plugins
from chirogan.cli import stroke_options
from chirogan.errors import ChiroganError
from chirogan.signals import on_stop

_SOURCE = "kai, song, round, brush, running, a font file (fonts.ttc#1) or images: one, or a folder"
_SETS = "gb2312, standard, big5, big5-all, all, commonest, or a text file"
_DEFAULT = ["sample:kai"]
_TRAIN = """\
presets: smoke (seconds), quick (minutes; the default), full (the best), paper (needs a GPU),
  no-labels (longer than quick, and better without labels),
  adapt (adds styles to a model; the default for a lone style, or with init=MODEL),
  base (the model behind --like; needs data.fonts=FOLDER)
baselines: copy, stargan, cyclegan, exp-tnet, zi2zi
overlays, for any preset: unpaired, stdfont4, rnet-alone, moment, no-joint, no-content,
  no-pretraining, no-polish, two-cores (full on a CPU with bf16), short-base (base on a CPU)

examples:
  chirogan train
  chirogan train data.styles.mine=Mine.otf run_dir=runs/mine
  chirogan train paper trainer.devices=4 log.wandb=online
"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="chirogan", description="Turn Chinese characters from one style into another."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    train = commands.add_parser(
        "train",
        help="train a model, or resume a run",
        epilog=_TRAIN,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    train.add_argument("settings", nargs="*", metavar="PRESET|FILE.yaml|key=value")
    train.add_argument("--show", action="store_true", help="explain every setting and stop")
    train.add_argument(
        "--seeds", metavar="0,1,2", help="train once from each, and give means and spreads"
    )
    train.set_defaults(module="training")

    about = "score models on held-out characters, side by side"
    evaluate = commands.add_parser("evaluate", help=about, description=about)
    evaluate.add_argument(
        "models",
        nargs="*",
        metavar="MODEL|FOLDER|key=value",
        help="run folders, model files or `pretrained` (the default); a method's pictures as "
        "FOLDER/SOURCE/TARGET/U+6C38.png; keys under data and judges; "
        "`four-fonts` for the published directions",
    )
    evaluate.add_argument(
        "--split", choices=["test", "val"], default="test", help="choose settings on val only"
    )
    evaluate.add_argument("--out", type=Path, help="a folder; by default one under runs/")
    evaluate.set_defaults(module="evaluating")

    about = "write the training, validation and test glyphs as folders, for other code"
    export = commands.add_parser("export", help=about, description=about)
    export.add_argument("settings", nargs="*", metavar="FILE.yaml|key=value", help="as for train")
    export.add_argument("--out", required=True, type=Path, help="a new folder")
    export.set_defaults(module="training")

    sweep = commands.add_parser("sweep", help="run a W&B sweep file here, with no server")
    sweep.add_argument("file", type=Path, metavar="FILE.yaml", help="or `warp`, the package's")
    sweep.add_argument(
        "settings", nargs="*", default=[], metavar="key=value", help="for every trial"
    )
    sweep.add_argument("--trials", type=int, metavar="N", help="stop sooner than the file says")
    sweep.set_defaults(module="training")

    def drawing(name: str, about: str, out: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=about)
        if name == "glyphs":
            command.add_argument(
                "sources", nargs="*", default=_DEFAULT, metavar="SOURCE", help=_SOURCE
            )
        else:
            command.add_argument(
                "source", nargs="?", default="sample:kai", metavar="SOURCE", help=_SOURCE
            )
        command.add_argument("--text", help="the characters; by default all the source's hanzi")
        command.add_argument("--out", required=True, type=Path, help=out)
        command.add_argument(
            "--order", choices=["rows", "columns"], help="of a text; columns run from the right"
        )
        command.set_defaults(module="drawing")
        return command

    out = "a new folder for one PNG each, or FILE.png or FILE.svg for the text as one picture"
    glyphs = drawing("glyphs", "write the glyphs as a model sees them", out)
    glyphs.add_argument(
        "--page",
        action="store_true",
        help="each SOURCE is a photo or a PDF of a page; --text may say what it shows",
    )
    about = "write a PDF of boxes to fill in, whose photos need no text"
    template = commands.add_parser("template", help=about, description=about)
    template.add_argument("--count", type=int, default=200, help="of hanzi (default 200)")
    template.add_argument("--charset", default="gb2312", metavar="SET|FILE", help=_SETS)
    template.add_argument("--paper", default="a4", type=str.lower, choices=["a4", "letter"])
    template.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="SOURCE",
        help="leave out what this has already",
    )
    template.add_argument("--out", required=True, type=Path, metavar="FILE.pdf")
    template.set_defaults(module="drawing")
    skeleton = drawing("skeleton", "write the glyphs' skeletons", out)
    skeleton.add_argument(
        "--width",
        type=int,
        default=1,
        choices=range(1, 17),
        metavar="PIXELS",
        help="of the lines (default 1; the networks get 4)",
    )
    translate = drawing(
        "translate", "write characters in a model's style, or in that of some samples", out
    )

    about = "write a font in a model's style or in that of some samples, or complete one"
    font = commands.add_parser("font", help=about, description=about)
    font.add_argument(
        "sources",
        nargs="*",
        default=_DEFAULT,
        metavar="SOURCE",
        help=f"tried in order: {_SOURCE}",
    )
    font.add_argument("--charset", metavar="SET|FILE", help=f"{_SETS}; by default all there are")
    font.add_argument(
        "--text", help="further characters or a .txt file, or without --charset the only ones"
    )
    font.add_argument("--redraw", default="", metavar="HANZI", help="draw these in another way")
    font.add_argument(
        "--no-alternates",
        action="store_false",
        dest="alternates",
        help="give each character one form",
    )
    font.add_argument("--written", metavar="FOLDER", help="your own glyphs, to go in as they are")
    font.add_argument("--complete", metavar="FONT", help="add only the hanzi that this font lacks")
    font.add_argument("--force", action="store_true", help="even in a style not trained on it")
    font.add_argument(
        "--name",
        action="append",
        help="a new font's family name, by default its file's; twice for English and Chinese",
    )
    font.add_argument(
        "--out", required=True, type=Path, metavar="FONT", help=".ttf, .otf, .woff, .woff2 or .ufo"
    )
    font.set_defaults(module="drawing")
    stroke_options.add_to(commands)

    about = "make a font from photos of your writing, in a page on this machine"
    studio = commands.add_parser("studio", help=about, description=about)
    studio.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="for the projects; by default ChiroGAN among your documents",
    )
    studio.add_argument("--browse", action="store_true", help="open the page even from a script")
    studio.add_argument("--data", help="Make Me a Hanzi's strokes; by default the package's")
    studio.add_argument("--port", type=int, help="by default the first free one from 7860")
    studio.set_defaults(module="studio")
    for command in (translate, font):
        style = command.add_mutually_exclusive_group(required=command is translate)
        style.add_argument("--style", metavar="NAME", help="one of the model's")
        style.add_argument(
            "--like", metavar="SOURCE", help="the style of these photos or images, or of this font"
        )
        command.add_argument(
            "--save-model", type=Path, metavar="FILE.safetensors", help="keep the style of --like"
        )
        command.add_argument(
            "--networks-only",
            action="store_false",
            dest="components",
            help="use none of the samples' own ink",
        )
    translate.add_argument(
        "--size", type=int, metavar="PIXELS", help="of a glyph, up to 1024; by default 128"
    )
    for command in (translate, font, studio):
        command.add_argument(
            "--model", help="a run folder or a model file; by default the package's"
        )
    for command in (translate, font):
        command.add_argument(
            "--device",
            choices=["cpu", "cuda", "mps"],
            help="for torch; by default CUDA if there is one, and no torch for a named style",
        )
    for command in (train, evaluate, translate, font, studio):
        command.add_argument(
            "--import",
            action="append",
            default=[],
            dest="imports",
            metavar="FILE.py:CLASS",
            help="a generator of a user's own, which a model needs and which you trust",
        )
    return parser


def parse(argv: list[str] | None) -> argparse.Namespace:
    """Options may stand amid a list. argparse's own way to allow that refuses subcommands."""
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    name = next((each for each in ("settings", "models", "sources") if each in arguments), None)
    if name and not any(word.startswith("-") for word in rest):
        given = getattr(arguments, name)
        setattr(arguments, name, rest if rest and given is _DEFAULT else given + rest)
        return arguments
    return parser.parse_args(argv)


def keep_freed_memory() -> None:
    """glibc hands each large freed tensor back to the system, and faults the next one in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 256 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def main(argv: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may be unable to show hanzi
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse(argv)
    keep_freed_memory()
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")  # torch reads it as it is imported
    log = logging.getLogger("chirogan")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it remarks on harmless oddities
    try:
        with on_stop(_interrupt):
            plugins.import_classes(getattr(arguments, "imports", []))
            module = importlib.import_module(f"chirogan.cli.{arguments.module}")
            getattr(module, arguments.command)(arguments)
    except (ChiroganError, OSError) as error:
        sys.exit(f"chirogan: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt as stop:
        sys.exit(128 + (stop.args or [signal.SIGINT])[0])


def studio_program() -> None:
    """The program `chirogan-studio`, which is started by a double click."""
    main(["studio", "--browse", *sys.argv[1:]])


def _interrupt(number: int) -> None:
    """Whatever ends a command, it unwinds as on Ctrl-C, and so removes its temporary files."""
    raise KeyboardInterrupt(number)
