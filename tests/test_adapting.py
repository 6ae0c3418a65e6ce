"""Styles added to a trained model."""

import numpy as np
import pytest
import torch

import chirogan
from chirogan.base_model import load_base
from chirogan.configs import load_config
from chirogan.errors import ConfigError, ModelError
from chirogan.glyphs.charsets import gb2312
from chirogan.lightning_modules.run import train
from chirogan.networks.skeletons import Skeletons, shifted
from chirogan.scans.folders import write_folder

SHORT = "rnet.steps=2", "tnet.steps=2", "data.max_glyphs=60"


def ink(model, style):
    return model.translate("永和", style=style, components=False).ink


@pytest.mark.parametrize(
    ("arguments", "init"),
    [
        ("data.styles.mine=round", "pretrained"),
        ("init=pretrained data.styles.a=round data.styles.b=song", "pretrained"),
        ("data.styles.mine=round init=null", None),
        ("data.styles.mine=round data.size=64", None),
        ("quick data.styles.mine=round", None),
        ("data.styles.a=round data.styles.b=song", None),
    ],
)
def test_a_lone_style_starts_from_the_packaged_model(arguments, init):
    config = load_config(*arguments.split())
    assert config.init == init
    assert (config.networks.rnet == chirogan.load().settings.rnet) == bool(init)


def test_a_new_style_starts_as_the_nearest_and_harms_none(smoke, tmp_path):
    write_folder(chirogan.open_source("round").glyphs(gb2312()[:30]), tmp_path / "mine")
    rates = "rnet.lr=1e-9", "tnet.lr=1e-9", "calibrate_ink=false"
    chirogan.load().save(own := tmp_path / "own.safetensors")
    given = f"init={own}", f"data.styles.mine={tmp_path / 'mine'}"
    config = smoke(*given, *SHORT, *rates, preset="adapt")
    train(config)
    old, new = chirogan.load(), chirogan.load(config.run_dir)
    assert new.styles == [*old.styles, "mine"]
    for style in old.styles:
        np.testing.assert_array_equal(ink(new, style), ink(old, style))
    assert np.mean((ink(new, "mine") > 127) != (ink(old, "round") > 127)) < 0.02
    assert new.settings.trained_chars["mine"] == gb2312()[:30]
    assert set(new.translate(gb2312()[:30], style="mine").origins.values()) == {"written"}


def test_the_packaged_model_lends_the_base_models_generators(smoke, tmp_path):
    write_folder(glyphs := chirogan.open_source("brush").glyphs(gb2312()[:8]), tmp_path / "mine")
    still = "rnet.lr=1e-9", "tnet.lr=1e-9", "calibrate_ink=false", "data.pairs=never"
    config = smoke(f"data.styles.mine={tmp_path / 'mine'}", *SHORT, *still, preset="adapt")
    train(config)
    new, lent = chirogan.load(config.run_dir), load_base().model_of({"mine": glyphs})
    assert not new.samples  # they would need the labels
    assert np.mean((ink(new, "mine") > 127) != (ink(lent, "mine") > 127)) < 0.02


def test_additions_pile_up_and_a_name_can_be_learned_anew(smoke, finished):
    first = smoke(f"init={finished}", "data.styles.a=round", name="first")
    assert set(train(first)["validation"]) >= {"translate/a", "redraw/a"}
    second = smoke(f"init={first.run_dir}", "data.styles.song=running", name="second")
    train(second)
    models = [chirogan.load(path) for path in (finished, first.run_dir, second.run_dir)]
    assert models[2].styles == ["kai", "song", "brush", "a"]
    np.testing.assert_array_equal(ink(models[2], "kai"), ink(models[0], "kai"))
    np.testing.assert_array_equal(ink(models[2], "a"), ink(models[1], "a"))
    assert (ink(models[2], "song") != ink(models[0], "song")).any()
    assert models[2].settings.digests["song"] == chirogan.open_source("running").digest()


def test_what_cannot_be_added(smoke, finished):
    with pytest.raises(ConfigError, match="has all these styles"):
        train(smoke(f"init={finished}"))
    with pytest.raises(ConfigError, match="are that model's"):
        train(smoke(f"init={finished}", "data.styles.a=round", "networks.rnet.blocks=1"))
    with pytest.raises(ConfigError, match="no polish"):
        smoke(f"init={finished}", "stages=rnet,polish")
    with pytest.raises(ModelError, match="no such model"):
        smoke("init=nowhere")


def test_a_small_set_gives_a_pair_at_every_draw(smoke, loaded, tmp_path):
    write_folder(chirogan.open_source("round").glyphs(gb2312()[1:4], 64), tmp_path / "mine")
    store = loaded(smoke(f"data.styles.mine={tmp_path / 'mine'}")).store
    store.taught = torch.tensor([1])
    own, into = (store.draw(16, 0, translating=each) for each in (False, True))
    assert own.source.all() and into.target.all() and not into.source.any()
    assert torch.equal(own.ink, into.partner_ink) and torch.equal(own.partner, into.points)
    assert into.paired.all()


def test_a_shift_moves_glyph_and_skeleton_together():
    generator = torch.Generator().manual_seed(0)
    points = torch.randint(8, 56, (20, 30, 2), generator=generator).float()
    chance = torch.rand(20, 2, generator=generator)
    x, moved = shifted(Skeletons.draw(points, 64).image, points, chance, 4)
    assert torch.equal(x, Skeletons.draw(moved, 64).image)
    assert (moved - points).unique().tolist() == list(range(-4, 5))
