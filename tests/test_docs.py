"""What the docs say can be run, and what they point to is there."""

import re
import shlex
from pathlib import Path

import pytest
from common import chars_of
from test_page import write_page

import chirogan
from chirogan.cli import main, parse
from chirogan.configs import load_config
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.metrics.evaluator import Evaluator
from chirogan.scans.folders import write_folder

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("chirogan/data/*.md"), *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_examples(page, finished, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(((?!http)[^)#]+)", text):
        assert (page.parent / link).exists()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name in re.findall(r"train .*?(\w+\.yaml)", text):
        (tmp_path / name).touch()
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/mine").symlink_to(finished)
    write_folder(chirogan.open_source("brush").glyphs("清明"), tmp_path / "mine")
    for line in re.findall(r"^chirogan (.*)", text, re.MULTILINE):
        arguments = parse(shlex.split(line, comments=True))
        if arguments.command == "train":
            load_config(*arguments.settings)
    for code in re.findall(r"```python\n(?!# \w+\.py)(.*?)```", text, re.DOTALL):
        exec(code, {})


@pytest.mark.parametrize("name", ["README.md", "docs/zh.md"])
def test_the_first_commands_run_in_their_smallest_form(name, quiet, tmp_path, monkeypatch):
    """All but `studio`, which has tests of its own."""
    monkeypatch.chdir(tmp_path)
    text, few = gb2312()[:60], [*quiet, "data.max_glyphs=24"]
    (tmp_path / "photos").mkdir()
    write_page(tmp_path / "photos/1.jpg", "rows", lines=["永和九年", "岁在癸丑"])
    half = chirogan.make_font(chirogan.load(), "Half.ttf", style="round", text=text[:24])
    (tmp_path / "gb2312.txt").write_text(half.made + "永", "utf-8")
    short = [*few, "rnet.steps=1", "tnet.steps=1", "joint.steps=1", "polish.steps=1"]
    smallest = {
        "font": ["--charset=gb2312.txt"],
        "train": short,
        "evaluate": ["judges.glyphs=8", "judges.pairs=8", few[-1]],
        "sweep": ["--trials=1", *short],
    }
    lines = re.findall(r"^chirogan (?!studio)(.*)", (ROOT / name).read_text("utf-8"), re.MULTILINE)
    assert len(lines) >= 4
    for words in (shlex.split(line, comments=True) for line in lines):
        before = set(tmp_path.rglob("*"))
        main(words + smallest.get(words[0], []))
        assert set(tmp_path.rglob("*")) > before


def test_the_packaged_model_still_fits_the_code():
    """A change to ENet, the drawing of glyphs or a layer would spoil it without any error."""
    model = chirogan.load()
    assert set(map(split_of, "".join(model.settings.trained_chars.values()))) == {"train"}
    text = chars_of("val")[:24]
    sets = {style: chirogan.open_source(style).glyphs(text) for style in ("kai", "round")}
    evaluator = Evaluator(sets)
    scores = evaluator.score(evaluator.by(model), [("round", "round"), ("kai", "round")]).summary()
    assert scores["redraw"]["iou"]["value"] > 0.95
    assert scores["translate"]["iou"]["value"] > 0.7
    assert scores["translate"]["ink"]["value"] == pytest.approx(1, abs=0.05)
