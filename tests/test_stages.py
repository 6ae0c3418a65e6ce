import copy

import pytest
import torch
from torch.nn.functional import cross_entropy

import chirogan
from chirogan.datamodules.datamodule import Stream
from chirogan.lightning_modules.run import MODULES as ALL_MODULES
from chirogan.losses import paper
from chirogan.networks.skeletons import Skeletons
from chirogan.training.launch import build_trainer
from chirogan.training.networks import Networks

MODULES = {name: ALL_MODULES[name] for name in ("rnet", "tnet", "joint", "polish")}
TINY_PAPER = [
    "data.styles.song=song",
    "data.max_glyphs=40",
    "data.size=32",
    "networks.rnet.widths=[4,4,4]",
    "networks.tnet.widths=[4,4,4]",
    "networks.critic.widths=[4,4]",
    "stages=rnet,tnet,joint,polish",
    *(f"{name}.{setting}" for name in MODULES for setting in ("steps=2", "batch_size=2")),
]
TRAINED = {"rnet": {"G_R", "D_R"}, "tnet": {"G_T", "D_T"}, "joint": {"G_T", "D_T", "D_R"}}
TRAINED["polish"] = {"G_R", "classifier"}


@pytest.fixture(params=["smoke", "paper"])
def make_stage(request, smoke, loaded):
    def make(name, *arguments):
        small = TINY_PAPER if request.param == "paper" else []
        config = smoke(*small, *arguments, preset=request.param)
        networks = Networks(config, data := loaded(config))
        with torch.no_grad():  # layers that start at zero would hide gradients
            for network in networks.by_name.values():
                for weights in network.parameters():
                    weights += 0.02 * torch.randn_like(weights)
        networks.by_name["anchor"].load_state_dict(networks.model.rnet.state_dict())
        return MODULES[name](config, data, networks), data

    return make


def snapshot(stage):
    return {name: copy.deepcopy(network.state_dict()) for name, network in stage.nets.items()}


def moved(before, stage):
    now = snapshot(stage)
    return {n for n in now if any(not torch.equal(v, before[n][k]) for k, v in now[n].items())}


@pytest.mark.parametrize("name", MODULES)
def test_each_optimizer_moves_only_its_own_network(make_stage, name):
    stage, data = make_stage(name)
    start, order, configure = snapshot(stage), [], stage.configure_optimizers
    last = [start]

    def after_step(owner):
        assert moved(last[0], stage) == {owner}
        last[0] = snapshot(stage)
        order.append(owner)

    def watched():
        optimizers = configure()
        for owner, adam in stage.adam.items():
            adam.register_step_post_hook(lambda *_, owner=owner: after_step(owner))
        return optimizers

    stage.configure_optimizers = watched
    build_trainer(stage.config.trainer, [], []).fit(stage, datamodule=data)
    assert moved(start, stage) - {"registrar"} == TRAINED[name]
    one_step = [*stage.critics * stage.schedule.critic_steps, *stage.generators]
    assert order == one_step * stage.schedule.steps


@pytest.mark.parametrize("name", MODULES)
def test_no_loss_reads_a_value_back_which_a_cuda_graph_could_not_replay(make_stage, name):
    stage, data = make_stage(name)
    assert_replayable(stage, data.store.draw(stage.schedule.batch_size, seed=0))


def assert_replayable(stage, batch):
    with torch.profiler.profile() as profile:
        fakes = stage.generate(batch)
        for terms in (
            stage.critic_terms(batch, fakes) | stage.generator_terms(batch, fakes)
        ).values():
            paper.total(terms).backward()
    called = {event.name for event in profile.events()}
    assert "aten::convolution_backward" in called
    assert not called & {"aten::item", "aten::nonzero", "aten::masked_select", "aten::equal"}


@pytest.mark.parametrize("term", ["glyph_adv", "glyph_cls", "glyph_rec"])
def test_stage_two_sends_gradient_through_the_frozen_rnet(make_stage, term):
    stage, data = make_stage("joint")
    batch = data.store.draw(stage.schedule.batch_size, seed=0)
    terms = stage.generator_terms(batch, stage.generate(batch))["G_T"]
    paper.total({term: terms[term]}).backward()
    assert all(weights.grad is None for weights in stage.nets["G_R"].parameters())
    assert all(weights.grad.abs().sum() > 0 for weights in stage.nets["G_T"].parameters())


def test_stage_two_wires_each_term_as_the_paper_does(smoke, loaded):
    config = smoke(*TINY_PAPER, preset="paper")
    stage = MODULES["joint"](config, loaded(config))
    batch = stage.data.store.draw(8, seed=0)
    s, t, x = batch.source, batch.target, batch.ink[:, None] / 127.5 - 1
    assert (s != t).any()
    fakes = stage.generate(batch)
    G_T, G_R, D_T, D_R = (stage.nets[name] for name in ("G_T", "G_R", "D_T", "D_R"))
    y = fakes.y
    y_hat = G_T(y, t).skeletons
    y_back, x_hat = G_T(y_hat, s).skeletons.image, G_R(y_hat.image, t)

    def nll(output):
        return -output.style.log_softmax(1)[range(8), t].mean()

    expected = (
        -D_T(y_hat.image).realness.mean()
        + 2 * nll(D_T(y_hat.image))
        + 20 * (y.image - y_back).abs().mean()
        + 5 * (G_T.E(y.image) - G_T.E(y_hat.image)).abs().mean()
        - D_R(x_hat).realness.mean()
        + nll(D_R(x_hat))
        + 10 * (x - G_R(y_back, s)).abs().mean()
    )
    torch.testing.assert_close(paper.total(stage.generator_terms(batch, fakes)["G_T"]), expected)
    critic_inputs = stage.critic_inputs(batch, fakes)
    torch.testing.assert_close(tuple(critic_inputs["D_T"]), (y.image, y_hat.image, 1.0, 2.0))
    torch.testing.assert_close(tuple(critic_inputs["D_R"]), (x, x_hat, 1.0, 1.0))


def test_the_rate_holds_for_half_the_paper_stage_and_then_falls(smoke, loaded):
    config = smoke(*TINY_PAPER, "rnet.steps=100", preset="paper")
    stage = MODULES["rnet"](config, loaded(config))
    factors = []
    for stage.step in (0, 50, 75, 99):
        factors.append(stage.rate_factor())
    assert factors == pytest.approx([1, 1, 0.5, 0.02])


@pytest.mark.parametrize(
    ("name", "term", "pairs"),
    [("rnet", "G_R/ink", "auto"), ("tnet", "G_T/guide", "auto"), ("tnet", "G_T/guide", "never")],
)
def test_the_compact_networks_learn(smoke, loaded, name, term, pairs):
    larger = "networks.tnet.widths=[16,16]", "tnet.batch_size=12", "tnet.lr=0.003"
    config = smoke(f"{name}.steps=150", f"data.pairs={pairs}", *larger)
    data = loaded(config)
    stage = MODULES[name](config, data)
    batch = Stream(data.store, "unseen", 48).batch(0)
    network, key = term.split("/")

    def loss():
        return stage.generator_terms(batch, stage.generate(batch))[network][key][1].item()

    before = loss()
    build_trainer(config.trainer, [], []).fit(stage, datamodule=data)
    assert loss() < 0.9 * before


def test_the_polish_sets_styles_apart_and_its_anchor_holds_the_shapes(smoke, loaded, finished):
    def polished(*settings):
        config = smoke("polish.steps=40", "polish.critic_steps=4", *settings)
        networks = Networks(config, data := loaded(config))
        networks.model.load_state_dict(chirogan.load(finished).state_dict())
        stage = MODULES["polish"](config, data, networks)
        build_trainer(config.trainer, [], []).fit(stage, datamodule=data)
        batch = Stream(data.store, "unseen", 48).batch(0)
        y = networks.model.tnet(Skeletons.draw(batch.points, 64), batch.target).skeletons.image
        rnets = chirogan.load(finished).rnet, networks.model.rnet
        old, new = (rnet.finish(rnet.logits(y, batch.target)) for rnet in rnets)
        errors = [cross_entropy(stage.nets["classifier"](x), batch.target) for x in (old, new)]
        return errors[1] / errors[0], (old - new).abs().mean()

    (error, change), (_, unheld) = polished(), polished("polish.anchor=0")
    assert error < 0.9
    assert change < 0.7 * unheld


def test_feature_matching_pulls_on_rnet(make_stage):
    stage, data = make_stage("rnet", "rnet.match=800")
    batch = data.store.draw(2, seed=0)
    weight, distance = stage.generator_terms(batch, stage.generate(batch))["G_R"]["match"]
    gradients = torch.autograd.grad(distance, list(stage.nets["G_R"].parameters()))
    assert weight == 800 and all(each.any() for each in gradients[-2:])


def test_moving_a_stage_moves_all_that_its_validation_uses(smoke, loaded):
    stage = MODULES["rnet"](config := smoke(), loaded(config)).to("meta")
    assert stage.networks.model.device.type == "meta"
