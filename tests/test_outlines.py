from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.svgLib.path import parse_path
from PIL import Image, ImageDraw
from scipy import ndimage

import chirogan
from chirogan.cli import main
from chirogan.outlines.svg import draw
from chirogan.outlines.tracing import trace

FINE = 16


def painted(paint):
    image = Image.new("L", (64 * FINE,) * 2)
    paint(ImageDraw.Draw(image))
    return np.asarray(image.reduce(FINE))[None]


def area(outline):
    pen = AreaPen()
    draw(outline, pen)
    return pen.value


@pytest.mark.parametrize("seed", range(12))
def test_a_square_is_four_sharp_corners_and_four_lines(seed):
    rng = np.random.default_rng(seed)
    corners = 32 + 32j + rng.random() + 24 * np.exp(1j * (rng.random() + np.arange(4)) * np.pi / 2)
    ink = painted(lambda d: d.polygon([(FINE * c.real, FINE * c.imag) for c in corners], 255))
    (((points, on_curve),),) = trace(ink)
    assert on_curve.tolist() == [True] * 4
    assert np.abs(points[:, None] - corners).min(0).max() < 0.45


def test_a_ring_is_two_smooth_curves_that_wind_opposite_ways():
    box = [12 * FINE] * 2 + [52 * FINE - 1] * 2
    (outline,) = trace(painted(lambda d: d.ellipse(box, outline=255, width=10 * FINE)))
    assert sorted(area([each]) for each in outline) == pytest.approx(
        [-np.pi * 10**2, np.pi * 20**2], rel=0.015
    )
    assert all(each.on_curve.sum() == 1 and len(each.points) < 14 for each in outline)


@pytest.mark.parametrize("seed", range(8))
def test_any_image_is_traced_with_its_area_and_within_its_frame(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(64, 64)), 1 + seed / 2)
    ink = np.clip(128 + 4 * 128 * noise / noise.std(), 0, 255).astype(np.uint8)
    batch = np.stack([0 * ink, ink, 0 * ink + 255])
    blank, outline, full = trace(batch)
    assert blank == [] and area(full) == pytest.approx(64**2, rel=0.01)
    assert area(outline) == pytest.approx((ink >= 128).sum(), rel=0.04)
    pen = BoundsPen(None)
    draw(outline, pen)
    assert min(pen.bounds) > -1.5 and max(pen.bounds) < 65.5
    (alone,) = trace(ink[None])
    assert area(alone) == pytest.approx(area(outline), rel=0.002)


def test_a_text_is_set_as_svg_in_columns_from_the_right(tmp_path):
    out = tmp_path / "text.svg"
    main(["translate", "--style=song", "--text=永和<\n&", "--order=columns", f"--out={out}"])
    root = ElementTree.parse(out).getroot()
    assert root.get("viewBox") == "0 0 256 384"
    places = {path[0].text: path.get("transform")[10:-1] for path in root}
    assert places == {"永": "128 0", "和": "128 128", "<": "128 256", "&": "0 0"}
    pen = AreaPen()
    parse_path(next(path for path in root if path[0].text == "永").get("d"), pen)
    ink = chirogan.load().translate("永", style="song").ink
    assert pen.value == pytest.approx(ink.sum() / 255, rel=0.03)
