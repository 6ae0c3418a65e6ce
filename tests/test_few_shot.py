"""A style from a few samples, with no training run; and the base model behind it."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from common import chars_of, iou
from fontTools import subset
from fontTools.ttLib import TTFont

import chirogan
from chirogan.base_model import BASE, load_base
from chirogan.cli import main
from chirogan.components.samples import stroke_width
from chirogan.datamodules.variations import Variation
from chirogan.errors import ConfigError, ModelError, RunError, SourceError
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.sheets import to_picture
from chirogan.lightning_modules.base_pretraining import BasePretraining
from chirogan.lightning_modules.run import train
from chirogan.networks.skeletons import Skeletons
from chirogan.scans.folders import write_folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "mine"
    write_folder(chirogan.open_source("brush").glyphs("清明河"), path)
    return path


@pytest.fixture(scope="module")
def half(tmp_path_factory):
    path = tmp_path_factory.mktemp("fonts") / "round" / "Half.woff2"
    path.parent.mkdir()
    subset.main([str(SAMPLE_FONTS["round"]), f"--text={gb2312()[:6]}", f"--output-file={path}"])
    return path


def test_the_base_model_tells_styles_from_references_alone():
    styles = {name: chirogan.open_source(name) for name in ("song", "round", "brush")}
    model = load_base().model_of({name: s.glyphs(gb2312()[:16]) for name, s in styles.items()})
    text = chars_of("val")[:12]
    truths = [each.glyphs(text).ink for each in styles.values()]
    for number, name in enumerate(styles):
        made = model.translate(text, style=name).ink
        assert np.argmax([iou(made, truth).mean() for truth in truths]) == number
    assert sum(file.stat().st_size for file in BASE.parent.glob("*.safetensors")) < 12e6


def test_the_same_samples_give_the_same_style(folder):
    first, second = (chirogan.like(folder).translate("永沾", style="mine") for _ in range(2))
    np.testing.assert_array_equal(first.ink, second.ink)
    truth = chirogan.open_source("brush").glyphs("永沾").ink
    assert stroke_width(first.ink[0]) == pytest.approx(stroke_width(truth[0]), rel=0.25)


def test_one_unlabelled_glyph_is_enough(tmp_path, capsys):
    to_picture(chirogan.open_source("round").glyphs("永").ink[0]).save(photo := tmp_path / "a.png")
    main(["font", f"--like={photo}", "--text=和", f"--out={tmp_path / 'a.ttf'}"])
    said = capsys.readouterr()
    assert "learning from 1 glyph. With labels" in said.err and "1 made" in said.out


def test_a_saved_style_writes_the_same(folder, tmp_path, capsys):
    saved, outs = tmp_path / "mine.safetensors", [tmp_path / name for name in ("a.png", "b.png")]
    text = ["translate", "--text=清沾", "--size=200"]
    main([*text, f"--like={folder}", f"--save-model={saved}", f"--out={outs[0]}"])
    main([*text, f"--model={saved}", "--style=mine", f"--out={outs[1]}"])
    assert outs[0].read_bytes() == outs[1].read_bytes()
    assert "13 more characters would help" in capsys.readouterr().err


def test_a_font_is_completed_by_one_command_that_loads_no_lightning(half, tmp_path):
    arguments = ["font", f"--complete={half}", "--text=永和", f"--out={tmp_path / 'Whole.ttf'}"]
    code = (
        f"import sys, chirogan.cli as c; c.main({arguments}); assert 'lightning' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    made, truth = (
        chirogan.open_source(s).glyphs("永和").ink for s in (tmp_path / "Whole.ttf", "round")
    )
    assert set(map(chr, TTFont(tmp_path / "Whole.ttf").getBestCmap())) == {*gb2312()[:6], *"永和"}
    assert iou(made, truth).mean() > 0.35


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("font --out=a.ttf", "name a --style"),
        ("font --like=round --out=a.txt", "a.txt"),
        ("font --like=round --out=theirs.ttf", "theirs.ttf"),
        ("font --like=round --save-model=theirs.safetensors --out=a.ttf", "theirs.safetensors"),
        (
            "translate --style=song --save-model=a.safetensors --text=永 --out=a.png",
            "is for a style",
        ),
        ("translate --like=round --size=0 --text=永 --out=a.png", "from 16 to 1024"),
        (
            "translate --like=round --model=theirs.safetensors --text=永 --out=a.png",
            "not a chirogan base",
        ),
    ],
)
def test_mistakes_show_before_any_learning(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("chirogan.few_shot.tune", None)
    for name in ("theirs.ttf", "theirs.safetensors"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit, match=message):
        main(arguments.split())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"] * 2


def test_samples_without_hanzi_are_refused(tmp_path):
    write_folder(chirogan.open_source("kai").glyphs("AB"), tmp_path / "latin")
    with pytest.raises(SourceError, match="shows no style"):
        chirogan.like(tmp_path / "latin")
    with pytest.raises(ModelError, match="no such base model"):
        chirogan.like("kai", base=tmp_path)


def test_a_varied_design_keeps_its_strokes():
    ink = torch.from_numpy(chirogan.open_source("song").glyphs("三川").ink).expand(12, -1, -1, -1)
    pixels = Skeletons.of(chirogan.skeletonize(ink[0])).points.long().expand(12, -1, -1, -1)
    variation, design = Variation(ink / 255, torch.Generator().manual_seed(0)), torch.arange(12)
    variation.thicken(design % 3 == 0)
    variation.redraw_with_pen(design % 2 == 0, pixels)
    variation.reshape(design >= 0, design < 8)
    variation.wear(design < 8)
    before, after = (chirogan.skeletonize(each).sum((2, 3)) for each in (ink, variation.ink))
    assert (after / before).min() > 0.6 and (after / before).max() < 1.2
    assert len({int(each.sum()) for each in variation.ink}) == 12


@pytest.fixture
def base_config(smoke, half):
    def make(*more, name="run"):
        small = ["designs=5", "glyphs=3", "references=2", "batch_size=6", "steps=4", "code=8"]
        small += ["encoder_widths=[8,8]", "registrar_widths=[8,8]"]
        widths = [f"networks.{each}.widths=[16,16]" for each in ("rnet", "tnet", "critic")]
        data = f"data.fonts={half.parents[1]}", "data.max_glyphs=40", "data.size=32"
        keys = [f"base.{each}" for each in small]
        return smoke("init=null", *data, *widths, *keys, *more, preset="base", name=name)

    return make


def test_a_glyph_is_never_its_own_reference_nor_held_out(base_config, loaded):
    data = loaded(config := base_config())
    stage = BasePretraining(config, data)
    designs = stage.training_set()
    _, _, shown = stage._references(batch := designs.draw(6, 0)._replace(mix=torch.ones(6)))
    assert shown.nonzero()[:2].tolist() == [[0, 2], [0, 4]] and (shown.sum(1) == 2).all()
    assert batch.paired.all() and (batch.source[:2] == batch.source[4:]).all()
    assert designs.fonts.sizes[0] == sum(split_of(char) == "train" for char in gb2312()[:40])


def test_a_base_run_resumes_exactly_and_serves_as_a_base(base_config, folder, monkeypatch):
    whole, broken = base_config(name="whole"), base_config("trainer.checkpoint_minutes=0")
    train(whole)
    update = BasePretraining.update

    def fail_at_2(stage, batch):
        if stage.step == 2:
            raise RunError("stopped")
        update(stage, batch)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="stopped"):
        patch.setattr(BasePretraining, "update", fail_at_2)
        train(broken)
    train(broken)
    torch.testing.assert_close(
        *(load_base(c.run_dir).state_dict() for c in (whole, broken)), rtol=0, atol=0
    )
    made = chirogan.like(folder, base=whole.run_dir).translate("永", style="mine")
    assert made.ink.shape == (1, 32, 32) and made.ink.any()
    with pytest.raises(ConfigError, match="need each other"):
        base_config("data.fonts=null")
