"""The baselines and ablations, each of which is a config."""

import pytest
import torch

import chirogan
from chirogan.configs import load_config
from chirogan.experiments.reuse import reusing
from chirogan.lightning_modules.direct_translation import DirectTranslation
from chirogan.lightning_modules.run import train
from chirogan.losses import paper

TWO_STYLES = ["data.styles.song=song", "data.max_glyphs=100", "data.size=64"]
TERMS = {
    "stargan": {"adv", "cls", "cycle"},
    "exp-tnet": {"adv", "cls", "cycle", "content"},
    "cyclegan": {"adv", "cycle", "identity"},
    "zi2zi": {"adv", "cls", "content", "pair"},
}


@pytest.fixture
def direct(smoke, loaded):
    def make(preset):
        config = smoke(*TWO_STYLES, preset=preset)
        data = loaded(config)
        return DirectTranslation(config, data), data.store.draw(8, seed=0)

    return make


@pytest.mark.parametrize("preset", TERMS)
def test_a_direct_baseline_has_its_terms_and_gives_a_model(direct, smoke, tmp_path, preset):
    stage, batch = direct(preset)
    fakes = stage.generate(batch)
    assert torch.equal(fakes.y.image, batch.ink[:, None] / 127.5 - 1)
    terms = stage.generator_terms(batch, fakes)["G_T"]
    assert {name for name, (weight, _) in terms.items() if weight} == TERMS[preset]

    scores = train(smoke(*TWO_STYLES, "tnet.steps=3", preset=preset))["validation"]
    assert "redraw" not in scores and scores["translate"]["iou"]["glyphs"] > 0
    model = chirogan.load(tmp_path / "run")
    before = stage.networks.model.state_dict()
    assert any(not torch.equal(before[name], each) for name, each in model.state_dict().items())
    assert model.translate("永和", style="song").ink.shape == (2, 64, 64)


def test_cyclegan_keeps_its_generators_and_critics_apart(direct):
    stage, batch = direct("cyclegan")
    batch = batch._replace(target=1 - batch.source)
    fakes, x = stage.generate(batch), batch.ink[:, None] / 127.5 - 1
    x_hat, critics = fakes.forth.skeletons.image, stage.nets["D_T"].critics
    expected = 0
    for row, (s, t) in enumerate(zip(batch.source, batch.target, strict=True)):
        one = fakes.y._replace(image=x[None, row])
        made = stage.nets["G_T"].generators[t](one, t[None]).skeletons.image
        torch.testing.assert_close(made, x_hat[None, row], atol=1e-4, rtol=0)
        on_real, on_fake = critics[s](one.image).realness, critics[t](made).realness
        expected += ((on_real - 1).square().mean() + on_fake.square().mean()) / 2 / len(x)
    torch.testing.assert_close(paper.total(stage.critic_terms(batch, fakes)["D_T"]), expected)


def test_zi2zi_is_held_to_the_true_glyph_and_needs_pairs(direct, smoke):
    stage, batch = direct("zi2zi")
    fakes = stage.generate(batch)
    truth = batch.partner_ink[:, None] / 127.5 - 1
    assert [torch.equal(a, b) for a, b in zip(batch.ink, batch.partner_ink, strict=True)] == (
        batch.source == batch.target
    ).tolist()
    error = stage.generator_terms(batch, fakes)["G_T"]["pair"][1]
    torch.testing.assert_close(error, (fakes.forth.skeletons.image - truth).abs().mean())
    with pytest.raises(chirogan.ChiroganError, match="share characters"):
        train(smoke(*TWO_STYLES, "data.disjoint=true", preset="zi2zi"))


def test_the_moment_baseline_reuses_the_rnet_of_rnet_alone_and_beats_it(smoke):
    alone, moment = (smoke(name, name=name) for name in ("rnet-alone", "moment"))
    lower = train(alone)["validation"]
    moment = reusing(moment, [alone])
    assert moment.stages == []
    higher = train(moment)["validation"]
    assert higher["redraw"] == lower["redraw"]
    assert higher["translate"]["iou"]["value"] > 1.05 * lower["translate"]["iou"]["value"]


def test_an_ablation_redoes_only_the_stages_that_it_changes(smoke, finished):
    whole = load_config(str(finished / "config.yaml"))
    remaining = {
        name: reusing(smoke(name), [whole]) for name in ("no-joint", "no-content", "no-pretraining")
    }
    assert [(c.stages, c.start_from.rpartition("/")[2]) for c in remaining.values()] == [
        ([], "tnet.ckpt"),
        (["joint", "polish"], "tnet.ckpt"),
        (["joint"], "rnet.ckpt"),
    ]
    assert train(remaining["no-joint"])["steps"] == 12
    paper = load_config("paper", "no-pretraining", "tnet.lr=0.5")
    assert (paper.stages, paper.joint.lr) == (["rnet", "joint"], 0.5)


def test_stdfont4_asks_for_its_clerical_font_and_keeps_the_other_three():
    with pytest.raises(chirogan.ChiroganError, match=r"add data\.styles\.clerical=FILE"):
        load_config("stdfont4")
    data = load_config("stargan", "stdfont4", "data.styles.clerical=li.ttf").data
    assert data.styles == {"kai": "kai", "song": "song", "round": "round", "clerical": "li.ttf"}
    assert data.tasks == ["kai/clerical", "clerical/round", "song/kai"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cyclegan stdfont4 data.styles.clerical=x", "needs two styles"),
        ("stargan stages=rnet,tnet", "stages has rnet"),
        ("moment stages=rnet,tnet", "stages has tnet"),
        ("stargan networks.tnet.kind=compact", "need an RNet"),
        ("quick direct.pair=1", "networks.rnet.kind=none"),
        ("quick networks.rnet.kind=unet", "compact, paper, none or a class"),
        ("stargan stages=", "nothing would be trained"),
    ],
)
def test_mixtures_that_cannot_work_are_refused(arguments, message):
    with pytest.raises(chirogan.ChiroganError, match=message):
        load_config(*arguments.split())
