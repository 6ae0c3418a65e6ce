import numpy as np
import pytest
import torch
from scipy import ndimage
from skimage import morphology

from chirogan import open_source, skeletonize
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.networks.enet import bitwise, pruning
from chirogan.networks.enet.convolution import ENet, MaskLayer
from chirogan.networks.enet.masks import MASKS
from chirogan.networks.enet.planes import Planes
from chirogan.networks.skeletons import Skeletons


def glyphs(font, stride=200):
    return open_source(font).glyphs(gb2312()[::stride]).ink >= 128


def blots(seed):
    """From salt and pepper to large blobs, of odd sizes and touching the border."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rng.integers(1, 30), *rng.integers(1, 40, 2)))
    smooth = ndimage.gaussian_filter(noise, (0, seed % 4, seed % 4))
    return smooth > np.quantile(smooth, rng.uniform(0.1, 0.8))


def topology(image):
    return ndimage.label(image, np.ones((3, 3)))[1], ndimage.label(~np.pad(image, 1))[1]


def tips(skeletons):
    sums = ndimage.convolve(skeletons.astype(int), np.ones((1, 3, 3), int), mode="constant")
    return (skeletons & (sums == 2)).sum()


def by_convolution(images):
    return ENet()(torch.from_numpy(images)[:, None] * 2.0 - 1)[:, 0].numpy() > 0


def test_masks_stand_in_the_papers_order():
    assert "".join("E" if mask.erodes else "D" for mask in MASKS) == "EDEEDEEDEEDE"


def test_an_erosion_and_a_dilation_by_hand():
    x = -torch.ones(1, 1, 2, 3)
    x[0, 0, 1], x[0, 0, 0, 1] = 1, 1  # a bump on a bar, at the top border
    assert MaskLayer(MASKS[0])(x)[0, 0].tolist() == [[-1, -1, -1], [1, 1, 1]]
    x[0, 0, 0] = torch.tensor([1, -1, 1])  # a notch
    assert MaskLayer(MASKS[1])(x)[0, 0].tolist() == [[1, 1, 1], [1, 1, 1]]


@pytest.mark.parametrize("font", ["song", "brush"])
def test_fast_path_equals_convolutions_on_glyphs(font):
    images = glyphs(font, 700)
    np.testing.assert_array_equal(skeletonize(images, prune=False), by_convolution(images))


@pytest.mark.parametrize("seed", range(16))
def test_fast_path_equals_convolutions_on_any_image(seed):
    images = blots(seed)
    np.testing.assert_array_equal(skeletonize(images, prune=False), by_convolution(images))


@pytest.mark.parametrize("seed", range(40))
def test_components_and_holes_are_kept_whatever_the_batch(seed):
    images = blots(seed)
    skeletons = skeletonize(images)
    assert list(map(topology, skeletons)) == list(map(topology, images))
    np.testing.assert_array_equal(skeletonize(images[-1]), skeletons[-1])


@pytest.mark.parametrize("font", SAMPLE_FONTS)
@pytest.mark.parametrize("heavier", [0, 2])
def test_few_end_points_remain(font, heavier):
    images = ndimage.maximum_filter(glyphs(font), (1, 1 + 2 * heavier, 1 + 2 * heavier))
    theirs = np.stack([morphology.skeletonize(image) for image in images])
    assert 0.7 * tips(theirs) < tips(skeletonize(images)) <= 1.15 * tips(theirs)


def test_a_flat_bar_becomes_one_line_without_forks_or_stumps():
    bar = np.zeros((30, 80), bool)
    bar[10:19, 10:70] = True
    assert tips(skeletonize(bar, prune=False)[None]) == 4
    rows, columns = skeletonize(bar).nonzero()
    assert len(set(rows)) == 1
    assert len(columns) >= 50


def test_a_short_stroke_that_tells_characters_apart_survives():
    field, origin = skeletonize(open_source("round").glyphs("田由").ink)
    assert tips(origin[None]) == tips(field[None]) + 1


def test_heavy_ink_is_thinned_past_the_papers_fifteen_passes():
    skeleton = skeletonize(np.ones((100, 100), bool))
    assert skeleton.any()
    assert not ndimage.binary_erosion(skeleton, np.ones((3, 3))).any()


def test_the_tensor_code_of_the_gpu_path_gives_the_same_pixels():
    images = torch.from_numpy(glyphs("brush"))
    planes = Planes.pack(images)
    inside = pruning.depths(planes)
    bitwise.thin(planes)
    pruning.prune(planes, inside)
    np.testing.assert_array_equal(planes.unpack()[: len(images)], skeletonize(images.numpy()))


@pytest.mark.parametrize("seed", range(6))
def test_drawn_points_equal_the_widened_skeleton(seed):
    images = torch.from_numpy(np.random.default_rng(seed).random((3, 24, 24)) < 0.05)
    drawn = Skeletons.of(skeletonize(images)).image[:, 0]
    assert torch.equal(drawn, skeletonize(images, width=4) * 2.0 - 1)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7])
def test_widening(width):
    dot = np.zeros((15, 15), bool)
    dot[7, 7] = True
    assert skeletonize(dot, width=width).sum() == width**2


def test_a_warp_keeps_the_width_of_lines():
    line = torch.zeros(1, 32, 32, dtype=torch.bool)
    line[0, 12, 4:28] = True
    stretch = torch.zeros(1, 2, 4, 4)
    stretch[0, 1] = torch.linspace(-0.33, 0.4, 4)[:, None]
    ink = (Skeletons.of(line).warp(stretch).image[0, 0, :, 16] + 1) / 2
    assert ink.sum() == pytest.approx(4)
    assert 0 < ink[ink > 0].min() < 1


def test_every_kind_of_array_gives_the_same():
    ink = open_source("kai").glyphs("永").ink
    expected = skeletonize(ink)
    for form in (ink / 255, ink >= 128, torch.from_numpy(ink), np.asfortranarray(ink)):
        np.testing.assert_array_equal(skeletonize(form), expected)
    assert skeletonize(ink[:0]).shape == (0, 128, 128)
