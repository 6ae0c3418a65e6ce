"""No command changes a file that it did not write, and none leaves a user's data behind."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from common import drawn
from fontTools.ttLib import TTFont
from test_glyphs import box_font
from test_sweep import GRID

import chirogan
from chirogan.cli import main
from chirogan.errors import ChiroganError
from chirogan.files import RECEIPTS, write_output
from chirogan.fonts.completing import CompletedFont
from chirogan.glyphs.charsets import gb2312
from chirogan.lightning_modules.run import train

WRITERS = [
    "glyphs --text 永和 --out a",
    "glyphs --text 永和 --out a.svg",
    "skeleton --text 永和 --out a.png",
    "translate --style song --text 永和 --out a.png",
    "font --style song --text 永 --out a.ttf",
    "strokes landmarks sample:kai --char 一 --out a.json",
    "strokes fit sample:kai sample:song sample:round --char 一 --out a.json",
    "strokes compose --text 永 --out a.png",
    "strokes compose --text 永 --out a.ttf",
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECEIPTS)
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_files_and_never_an_edited_one(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(command.split())
    written = contents(tmp_path)
    if not Path("a").is_dir():
        main(command.replace("永", "十").replace("一", "丨").split())
        assert contents(tmp_path) != written
    for file in written:
        original = file.read_bytes()
        file.write_bytes(original + b"an edit")
        before = contents(tmp_path)
        with pytest.raises(SystemExit, match=r"changed since|already exists"):
            main(command.split())
        assert contents(tmp_path) == before
        file.write_bytes(original)


def test_whatever_the_order_of_writes_and_edits_no_edit_is_lost(tmp_path):
    chance, paths = random.Random(0), [tmp_path / name for name in "abc"]
    users, refusals = set(), 0
    for _ in range(300):
        path, data, action = chance.choice(paths), chance.randbytes(8), chance.random()
        if action < 0.2:
            path.write_bytes(data)
            users.add(path)
        elif action < 0.5:
            path.unlink(missing_ok=True)
            users.discard(path)
        else:
            expected = path.read_bytes() if path in users else data
            with suppress(ChiroganError):
                write_output(path, data)
            assert path.read_bytes() == expected
            refusals += path in users
    assert refusals > 20


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("results.md", "sweep grid.yaml run_dir=notes"),
        ("anything.txt", "sweep grid.yaml run_dir=notes"),
        ("report.html", "evaluate --out notes"),
        ("metrics.json", "evaluate --out notes"),
        ("samples.png", "train smoke run_dir=notes"),
    ],
)
def test_an_experiment_leaves_a_folder_of_notes_alone(file, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grid.yaml").write_text(GRID)
    Path("notes").mkdir()
    Path("notes", file).write_text("mine")
    with pytest.raises(SystemExit, match="notes"):
        main(command.split())
    assert contents(Path("notes")) == {Path(file): b"mine"}


def test_a_model_that_is_kept_with_its_config_alone_is_not_trained_over(smoke, finished, tmp_path):
    (tmp_path / "run").mkdir()
    for name in ("config.yaml", "model.safetensors"):
        shutil.copy(finished / name, tmp_path / "run")
    with pytest.raises(ChiroganError, match="holds a model already"):
        train(smoke("seed=1"))
    assert contents(tmp_path / "run").items() <= contents(finished).items()


@pytest.fixture
def complete():
    model = chirogan.load()
    return lambda base, out, text: chirogan.make_font(
        model, out, style="song", complete=base, text=text, force=True
    )


def test_completing_moves_no_glyph_whose_box_is_stated_loosely(complete, tmp_path):
    font = box_font()
    font.recalcBBoxes, name = False, font.getBestCmap()[ord("口")]
    font["glyf"][name].xMin -= 50
    font["hmtx"][name] = 1000, font["glyf"][name].xMin
    font.save(tmp_path / "loose.ttf")
    complete(tmp_path / "loose.ttf", tmp_path / "out.ttf", "永")
    before, after = (drawn(tmp_path / each, "一二口") for each in ("loose.ttf", "out.ttf"))
    np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize("what", ["outline", "metrics"])
def test_a_completed_font_that_differs_is_not_written(complete, tmp_path, monkeypatch, what):
    finish = CompletedFont.finish

    def spoil(self, *given):
        font = finish(self, *given)
        name = font.getBestCmap()[ord("口")]
        if what == "outline":
            font["glyf"][name].coordinates.translate((1, 0))
        else:
            font["hmtx"][name] = 999, font["hmtx"][name][1]
        return font

    monkeypatch.setattr(CompletedFont, "finish", spoil)
    box_font().save(tmp_path / "base.ttf")
    with pytest.raises(ChiroganError, match=f"would change the {what}"):
        complete(tmp_path / "base.ttf", tmp_path / "out.ttf", "永")
    assert not (tmp_path / "out.ttf").exists()


def test_a_notice_stands_once_however_often_a_font_is_completed(complete, tmp_path):
    box_font().save(tmp_path / "0.ttf")
    for number, char in enumerate("永和九"):
        complete(tmp_path / f"{number}.ttf", tmp_path / f"{number + 1}.ttf", char)
    first, last = (TTFont(tmp_path / f"{n}.ttf")["name"].getDebugName(13) for n in (1, 3))
    assert last == first and last.count("PERMISSION & CONDITIONS") == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_command_that_is_ended_leaves_no_draft(tmp_path, stop):
    command = [sys.executable, "-m", "chirogan", "glyphs", "--text", gb2312(), "--out=out"]
    process = subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    )
    while not any(tmp_path.glob(".*/*.png")) and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(stop)
    assert process.wait(60) == 128 + stop
    assert not list(tmp_path.iterdir())


def test_all_of_a_default_run_lies_in_its_folder(quiet, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "WANDB_DATA"))}
    command = [sys.executable, "-m", "chirogan", "train", "smoke", "stages=rnet", quiet[0]]
    subprocess.run(command, cwd=tmp_path, env=kept | {"HOME": str(home)}, check=True)
    assert any((tmp_path / "runs/smoke/wandb").glob("offline-run-*"))
    assert not contents(home)
