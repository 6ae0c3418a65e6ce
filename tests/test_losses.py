"""The equations, against values worked by hand."""

from math import e, log

import pytest
import torch

from chirogan.losses import additions, guide, paper
from chirogan.networks.critic import CriticOutput
from chirogan.networks.skeletons import Skeletons
from chirogan.training.pool import HistoryPool


def images(*rows):
    return torch.tensor(rows, dtype=torch.float32)[:, None, None]


def critic(z):
    """D(z) = |z|² / 2, whose gradient is z. Its style logits are z's two pixels."""
    return CriticOutput(z.square().sum(3, keepdim=True) / 2, z.flatten(1))


def values(terms):
    return {name: value.item() for name, (_, value) in terms.items()}


def test_critic_loss_eq_7_9_13():
    real, fake = images([1, 1], [0, 2]), images([5, 7], [0, 0])
    terms = paper.critic_terms(
        critic,
        real,
        torch.tensor([0, 1]),
        fake,
        torch.tensor([0.5, 1]),
        alpha=2,
        beta=3,
        penalty=10,
    )
    # The scores are 1 and 2 on the reals, and 37 and 0 on the fakes.
    # The samples between them are (3, 4) and (0, 2), with gradients of norm 5 and 2.
    cls = (log(2) + log(1 + e**-2)) / 2
    assert values(terms) == pytest.approx({"wasserstein": -17, "penalty": (16 + 1) / 2, "cls": cls})
    assert paper.total(terms).item() == pytest.approx(2 * (17 + 10 * 8.5) + 3 * cls)


def test_the_penalty_reaches_the_critics_weights():
    weight = torch.tensor([3.0, 4.0], requires_grad=True)
    z = images([0, 0])
    paper.gradient_penalty(lambda z: CriticOutput(z @ weight, None), z, z, torch.ones(1)).backward()
    assert weight.grad.tolist() == pytest.approx([2 * 4 * 3 / 5, 2 * 4 * 4 / 5])


def test_renderer_loss_eq_8_10_11_12():
    drawn = images([0, 1])
    terms = paper.renderer_terms(
        critic(drawn), torch.tensor([0]), images([1, -1]), drawn, alpha=2, beta=3, rec=100
    )
    assert values(terms) == pytest.approx({"adv": -0.5, "cls": log(1 + e), "rec": 1.5})
    assert paper.total(terms).item() == pytest.approx(-1 + 3 * log(1 + e) + 150)


def test_transformer_loss_eq_14_15_16_and_joint_loss_eq_18():
    style, y_hat, x_hat = torch.tensor([1]), images([1, 1]), images([2, 2])
    stage_one = paper.fooling_terms(critic(y_hat), style, alpha=1, beta=2) | paper.cycle_terms(
        images([1, -1]), images([1, 0]), images([3, 3]), images([1, 7]), cycle=20, content=5
    )
    assert values(stage_one) == pytest.approx(
        {"adv": -1, "cls": log(2), "cycle": 0.5, "content": 3}
    )
    eq_16 = -1 + 2 * log(2) + 20 * 0.5 + 5 * 3
    assert paper.total(stage_one).item() == pytest.approx(eq_16)

    rendered = paper.renderer_terms(
        critic(x_hat), style, images([1, 1]), images([1, 0.5]), alpha=1, beta=1, rec=10
    )
    eq_18 = paper.total(paper.joint_terms(stage_one, rendered))
    assert eq_18.item() == pytest.approx(eq_16 - 4 + log(2) + 10 * 0.25)


def test_ink_entropy():
    logits = torch.atanh(images([0.5, 0.5]))  # ink with a probability of 3/4
    assert additions.ink_entropy(logits, images([1, -1])).item() == pytest.approx(-log(3 / 16) / 2)


def test_only_affine_flows_are_free_of_bending():
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, 8)] * 2, indexing="ij")
    assert guide.bending(torch.stack([0.3 * x - y + 1, y])[None]) < 1e-9
    assert guide.bending(torch.stack([x * x, y])[None]) > 1


def test_the_guide_pulls_a_line_toward_its_like_and_not_across():
    def line(*place):
        thin = torch.zeros(1, 128, 128, dtype=torch.bool)
        thin[(0, *place)] = True
        return Skeletons.of(thin)

    def pull(target):
        flow = torch.zeros(1, 2, 4, 4, requires_grad=True)
        moved = guide.directions(line(60, slice(30, 100)), flow)
        guide.Mismatch()(moved, guide.directions(target)).backward()
        return -flow.grad[0, 1].sum()

    down, up = pull(line(67, slice(30, 100))), pull(line(53, slice(30, 100)))
    assert down > 0 > up
    assert abs(pull(line(slice(64, 100), 64))) < down / 2


def test_feature_matching_is_in_units_of_each_true_glyphs_spread():
    truth = images([0, 2, 4], [0, 4, 8])  # with standard deviations of 2 and 4

    def distance(scale):
        drawn, real = (scale * (truth + 1), scale * (truth - 2)), (scale * truth,) * 2
        return additions.feature_distance(
            CriticOutput(None, None, drawn), CriticOutput(None, None, real)
        )

    assert [distance(1), distance(50)] == pytest.approx([(3 / 2 + 3 / 4) / 2] * 2, rel=1e-5)


def test_the_pool_swaps_only_with_fakes_that_it_holds():
    pool = HistoryPool(depth=2, columns=2, size=1)

    def show(fakes, chances):
        return pool(images(*([f] for f in fakes)), torch.tensor(chances)).flatten().tolist()

    assert show([1, 2], [0.1, 0.9]) == [1, 2]  # the first is stored, the second is not
    assert show([3, 4], [0.1, 0.1]) == [1, 4]
    assert show([5, 6], [0.4, 0.6]) == [5, 6]  # another slot, and no swap
    assert show([7, 8], [0.1, 0.1]) == [3, 4]
