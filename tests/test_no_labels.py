"""The two stages of `no-labels`: back-translation and restyling."""

import pytest
import torch
from test_runs import assert_same, at_step, stop  # noqa: F401, since pytest finds fixtures by name
from test_stages import assert_replayable

from chirogan.errors import ConfigError, RunError
from chirogan.lightning_modules import BackTranslation, Restyling
from chirogan.lightning_modules.run import train
from chirogan.networks.skeletons import Skeletons, to_ink
from chirogan.training.launch import build_trainer

BOTH = "stages=rnet,tnet,back,restyle", "data.pairs=never", "back.steps=6", "restyle.steps=6"


@pytest.mark.parametrize("most", [1, 2, 5])
def test_each_glyphs_partners_are_its_own_translations_into_other_styles(smoke, loaded, most):
    store, targets = loaded(smoke(*BOTH)).store, []

    def skeleton_alone(points, style):
        targets.append(style)
        return to_ink(Skeletons.draw(points, 64).image)

    paired = store.with_translations(skeleton_alone, most)
    own = torch.repeat_interleave(store.sizes)
    styles = torch.cat([own, *targets]).view(-1, len(own))
    assert len(styles) == 1 + min(most, 2) and (styles.sort(0).values.diff(dim=0) > 0).all()
    batch = paired.draw(32, seed=0)
    ours, theirs = (Skeletons.draw(each, 64).image > 0 for each in (batch.points, batch.partner))
    assert ((ours & theirs).sum((1, 2, 3)) > 0.6 * ours.sum((1, 2, 3))).all()
    assert torch.equal(batch.ink, store.draw(32, seed=0).ink)


def test_a_run_that_is_stopped_in_either_stage_resumes_bit_for_bit(smoke, at_step):  # noqa: F811
    whole, broken = (smoke(*BOTH, name=name) for name in ("whole", "broken"))
    train(whole)
    for name in ("back", "restyle"):
        at_step(name, 3, stop)
        with pytest.raises(RunError, match=f"stopped at {name}"):
            train(broken)
    train(broken)
    assert_same(whole.run_dir, broken.run_dir)


@pytest.mark.parametrize("module", [BackTranslation, Restyling])
def test_no_loss_reads_a_value_back_which_a_cuda_graph_could_not_replay(smoke, loaded, module):
    stage = module(config := smoke(*BOTH), data := loaded(config))
    assert_replayable(stage, data.store.draw(4, seed=0))


def test_the_style_critic_soon_tells_real_glyphs_from_translations(smoke, loaded):
    config = smoke(*BOTH, "restyle.steps=40", "restyle.lr=1e-9")
    stage = Restyling(config, data := loaded(config))
    build_trainer(config.trainer, [], []).fit(stage, datamodule=data)
    batch = data.store.draw(16, seed=99)
    terms = stage.critic_terms(batch, stage.generate(batch))["D_S"]
    assert terms["real"][1] + terms["fake"][1] < 0.7  # by chance it would be 1.39


def test_they_need_a_warp_and_every_style(smoke):
    with pytest.raises(ConfigError, match="has nothing to learn"):
        smoke(*BOTH, "networks.tnet.kind=paper")
    with pytest.raises(ConfigError, match="with init there is no back"):
        smoke(*BOTH, "init=pretrained", "data.styles.mine=round", preset="adapt")
