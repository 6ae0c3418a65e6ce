"""What the docs say can be run, and what they point to is there."""

import re
import shlex
from pathlib import Path

import pytest

import chirogan
from chirogan.cli import build_parser
from chirogan.configs import load_config
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.metrics.exam import Exam

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "chirogan/data/pretrained.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_examples(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(((?!http)[^)#]+)", text):
        assert (page.parent / link).exists()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "mine.yaml").touch()
    for line in re.findall(r"^chirogan (.*)", text, re.MULTILINE):
        arguments = build_parser().parse_args(shlex.split(line, comments=True))
        if arguments.command == "train":
            load_config(*arguments.settings)
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})


def test_the_packaged_model_still_fits_the_code():
    """A change to ENet, the drawing of glyphs or a layer would spoil it without any error."""
    model = chirogan.load()
    assert set(map(split_of, "".join(model.settings.trained_chars.values()))) == {"train"}
    text = "".join(char for char in gb2312() if split_of(char) == "val")[:24]
    sets = {style: chirogan.open_source(style).glyphs(text) for style in ("kai", "round")}
    exam = Exam(sets)
    scores = exam.score(exam.by(model), [("round", "round"), ("kai", "round")]).summary()
    assert scores["redraw"]["iou"]["value"] > 0.95
    assert scores["translate"]["iou"]["value"] > 0.7
    assert scores["translate"]["ink"]["value"] == pytest.approx(1, abs=0.05)
