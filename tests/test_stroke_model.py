"""Landmarks, Procrustes, the model, its controls and its files."""

import json

import morphops
import numpy as np
import pytest
from ktch.datasets import load_landmark_mosquito_wings
from scipy import ndimage
from scipy.spatial.distance import pdist
from stroke_checks import iou

from chirogan import strokes
from chirogan.errors import ModelError, SourceError
from chirogan.outlines import curves
from chirogan.outlines.contours import Loops, turning
from chirogan.outlines.filling import fill
from chirogan.strokes import StrokeModel, Style, pictures, procrustes
from chirogan.strokes.controls import DEVIATIONS
from chirogan.strokes.landmarks import REACHES, corners

BAR = np.array([0, 100, 100 + 12j, 12j])
SERIF = np.array([0, 80, 90 - 12j, 100, 100 + 12j, 12j])
TYPES = {"horizontal": ("一", 1), "vertical": ("十", 2), "left": ("人", 1), "right": ("人", 2)}


def overlap(contour, shape):
    both = pictures.fitted(np.concatenate([contour, curves.flattened(shape)]))
    return iou(*(fill([each]) for each in np.split(both, [len(contour)])))


@pytest.fixture(scope="module", params=TYPES)
def samples(request):
    return strokes.read_strokes(["hanzi"], *TYPES[request.param], whole_type=True).contours


@pytest.fixture(scope="module")
def model(samples):
    return StrokeModel.fit(strokes.find_landmarks(samples[3:]).shapes())


def test_the_mean_angle_finds_a_bars_corners():
    contour = curves.contours_of([np.array([0, 64, 64 + 64j, 64j])])
    assert np.degrees(turning(Loops.stacked(contour), REACHES)[0]) == pytest.approx(90)
    assert corners(contour)[1].tolist() == [0, 64, 128, 192]
    assert not len(corners(contour, threshold=80)[1])


def test_a_corner_that_only_some_samples_have_is_a_landmark_of_all():
    shapes = strokes.find_landmarks(curves.contours_of([BAR, SERIF, BAR])).shapes()[:, ::2]
    peak = np.abs(shapes[1] - SERIF[2]).argmin()
    assert abs(shapes[1, peak] - SERIF[2]) < 1.5
    assert shapes[0, peak].imag == pytest.approx(0) and shapes[0, peak].real > 75
    for corner in BAR[[0, 2, 3]]:
        assert np.ptp(np.abs(shapes - corner).argmin(1)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_position_scale_start_and_direction_change_nothing(samples, seed):
    rng, polygons = np.random.default_rng(seed), samples[:8]
    scales, shifts = rng.uniform(0.01, 50, 8), 300 * rng.normal(size=16).view(complex)
    moved = [
        np.roll(polygon, rng.integers(256))[:: rng.choice([-1, 1])] * scale + shift
        for polygon, scale, shift in zip(polygons, scales, shifts, strict=True)
    ]
    before, after = (
        strokes.find_landmarks(curves.contours_of(p)).shapes() for p in (polygons, moved)
    )
    np.testing.assert_allclose((after - shifts[:, None]) / scales[:, None], before, atol=1e-3)
    first, second = StrokeModel.fit(before), StrokeModel.fit(after)
    np.testing.assert_allclose(first.linear([1, -1, 2]), second.linear([1, -1, 2]), atol=1e-4)


def test_alignment_agrees_with_morphops():
    wings = load_landmark_mosquito_wings().coords
    theirs = morphops.gpa(wings, no_reflect=True, tol=1e-10)["aligned"]
    ours, mean = procrustes.align(wings @ [1, 1j])
    gap = pdist(ours.view(float)) - pdist(theirs.reshape(len(wings), -1))
    assert np.abs(gap).max() < 1e-6
    tangent, factor, shift = procrustes.to_tangent(ours, mean)
    np.testing.assert_allclose((tangent - mean) @ mean.conj(), 0, atol=1e-12)
    np.testing.assert_allclose(tangent * factor + shift, ours, atol=1e-12)


def test_pca_recovers_a_planted_mode():
    rng, base = np.random.default_rng(0), np.array([1, 1j, -1, -1j]) / 2
    amounts = 0.02 * rng.normal(size=500)
    shapes = (base + amounts[:, None] * base.conj()) * rng.normal(size=(500, 2)).view(complex)
    model = strokes.ShapeModel.fit(shapes, modes=1)
    assert model.deviations[0] == pytest.approx(amounts.std(), rel=0.01)
    assert abs(np.corrcoef(model.parameters(shapes)[:, 0], amounts)[0, 1]) > 0.9999
    np.testing.assert_allclose(model.nearest(shapes), shapes, atol=1e-4)


def test_held_out_strokes_are_redrawn(samples, model):
    shapes = model.locate(samples[:3])
    assert np.mean(list(map(overlap, samples, shapes))) > 0.95
    assert np.mean(list(map(overlap, samples, model.nearest(shapes)))) > 0.9


def test_one_sample_gives_smooth_modes():
    model = StrokeModel.fit(strokes.find_landmarks(curves.contours_of([SERIF])).shapes())
    assert len(model.modes) == 10
    overlaps = [overlap(curves.flattened(model.mean), s) for s in model.shapes(2 * np.eye(3))]
    assert 0.4 < min(overlaps) <= max(overlaps) < 0.9


def crosses(polygon):
    """Every pair of sides solved for where they meet."""
    a, u = polygon[:, None], (np.roll(polygon, -1) - polygon)[:, None]
    with np.errstate(all="ignore"):
        t = ((a.T - a) * u.T.conj()).imag / (u * u.T.conj()).imag
    inside = (t > 1e-7) & (t < 1 - 1e-7)
    return bool((inside & inside.T).any())


def test_no_plausible_outline_crosses_itself(model):
    assert crosses(BAR[[0, 2, 1, 3]]) and not crosses(BAR)
    b = model.sample(40, seed=1)
    np.testing.assert_array_equal(b, model.sample(40, seed=1))
    assert np.linalg.norm(b, axis=1).max() == pytest.approx(3)
    edge = np.concatenate([b, 3 * np.eye(10), -3 * np.eye(10)])
    thin = strokes.styled(model, Style(weight=-3, taper=3), edge)
    assert not any(map(crosses, curves.flattened(np.concatenate([model.shapes(edge), thin]))))


@pytest.mark.parametrize("amount", [-2, 2])
def test_each_control_moves_its_own_measure_alone(model, amount):
    shapes = np.concatenate([strokes.styled(model, Style(**{n: amount})) for n in DEVIATIONS])
    moved = strokes.measure(model, shapes) - strokes.measure(model, model.shapes([]))
    np.testing.assert_allclose(moved, amount * np.eye(5), atol=0.1)


def test_the_measures_of_a_bar():
    model = StrokeModel.fit(strokes.find_landmarks(curves.contours_of([BAR])).shapes())
    plain, heavy, turned = (
        fill(curves.flattened(pictures.beside(model.mean, strokes.styled(model, style))))
        for style in (Style(), Style(weight=2), Style(slant=3))
    )
    assert heavy.sum() / plain.sum() == pytest.approx(np.exp(2 * DEVIATIONS["weight"]), rel=0.08)
    assert ndimage.center_of_mass(turned[:, 64:])[0] < ndimage.center_of_mass(turned[:, :64])[0] - 5


def test_a_worn_stroke_is_restored(samples, model):
    whole = fill([pictures.fitted(samples[0])])
    worn = whole.copy()
    worn[58:70, 50:78], worn[::16], worn[:, ::16] = 0, 0, 0
    restored = pictures.each(strokes.restore(model, worn)[None])[0]
    assert ndimage.label(restored >= 128)[1] == 1
    assert iou(restored, whole) > max(0.88, iou(worn, whole))


def test_what_is_no_single_stroke():
    ink = np.zeros((128, 128), np.uint8)
    with pytest.raises(SourceError, match="no ink"):
        strokes.contour_of(ink)
    with pytest.raises(SourceError, match="encloses nothing"):
        curves.contours_of([np.array([0, 1, 2 + 0j])])
    ink[50:70, 10:110] = 255
    clean = strokes.contour_of(ink)
    ink[56:62, 40:50], ink[5:8, 5:8] = 0, 255
    np.testing.assert_array_equal(strokes.contour_of(ink), clean)
    ink[90:110, 10:60] = 255
    with pytest.raises(SourceError, match="2 separate blots"):
        strokes.contour_of(ink)


def test_a_landmark_file_can_be_edited(tmp_path):
    found, path = strokes.find_landmarks(curves.contours_of([BAR, SERIF])), tmp_path / "a.json"
    strokes.save_landmarks(path, ["横", '"serif"'], found)
    names, read = strokes.load_landmarks([path])
    assert names == ["横", '"serif"']
    np.testing.assert_allclose(
        *(procrustes.preshapes(f.shapes()) for f in (read, found)), atol=1e-4
    )

    def edited(change, encoding="utf-8"):
        content = json.loads(path.read_bytes())
        change(content["strokes"][0]["landmarks"])
        (tmp_path / "b.json").write_text(json.dumps(content), encoding)
        return strokes.load_landmarks([path, tmp_path / "b.json"])[1].shapes()

    middle = int(np.abs(read.shapes()[0, ::2] - (64 + 57j)).argmin())
    x, y = json.loads(path.read_bytes())["strokes"][0]["landmarks"][middle]
    shapes = edited(lambda marks: marks.__setitem__(middle, [x + 2, y - 3]), "utf-8-sig")
    assert shapes[2, 2 * middle] == pytest.approx(complex(x + 2, y), abs=0.01)
    with pytest.raises(ModelError, match="has 23 landmarks, but 横 has 24"):
        edited(list.pop)
    with pytest.raises(ModelError, match="clockwise"):
        edited(list.reverse)
    with pytest.raises(ModelError, match="two numbers"):
        edited(lambda marks: marks[0].append(1))


def test_a_model_file(model, tmp_path):
    path = tmp_path / "model.json"
    strokes.save_model(path, model)
    np.testing.assert_array_equal(strokes.load_model(path).shapes([1, 2]), model.shapes([1, 2]))
    with pytest.raises(ModelError, match="cannot be read as chirogan landmarks"):
        strokes.load_landmarks([path])
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(ModelError, match="newer chirogan"):
        strokes.load_model(path)
