"""A style's own components: matching, cutting, placing, and the glyphs that come of them."""

import json

import cv2
import numpy as np
import pytest
import safetensors
from common import chars_of, iou

import chirogan
from chirogan.components.collecting import collect, worth_writing
from chirogan.components.cutting import Cutter, cut
from chirogan.components.matching import Matcher
from chirogan.components.placing import Piece, Placement, fits
from chirogan.components.samples import DETAIL, Sample, stroke_width
from chirogan.components.squaring import Corners, squared
from chirogan.components.structure import masks_of, packed, structures, unpacked
from chirogan.components.weighting import weighted
from chirogan.errors import ChiroganError, ModelError
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.glyphset import resized

WRITTEN = "清晴林明河杜吐江红好妈你他打想草"


@pytest.fixture(scope="module")
def model():
    """The package's `round`, with a few of that font's glyphs as its samples."""
    model = chirogan.load()
    source = chirogan.open_source("round")
    model.samples["round"] = collect(source, WRITTEN, model.networks_of("round"))
    return model


def served(donor, char):
    """The sets of strokes of `char` for which `donor` has a component."""
    (matches,) = Matcher([Sample.imagined(donor)]).matches(char)
    structure = structures()[char]
    masks = masks_of(structure.runs, len(structure.medians))
    return {tuple(np.flatnonzero(masks[match.run])) for match in matches}


def test_the_table_has_all_of_gb2312_and_packs_without_loss():
    assert set(gb2312()) <= set(structures())
    medians = np.random.default_rng(0).integers(0, 256, (5, 10, 2)) / 2 @ np.array([1, 1j])
    np.testing.assert_array_equal(unpacked(packed(medians)), medians)


def test_a_component_is_found_in_other_characters():
    assert (0, 1, 2) in served("清", "河")
    assert tuple(range(4, 12)) in served("清", "晴")
    assert (0, 1, 7) in served("困", "国")  # the frame is closed last


@pytest.mark.parametrize("pair", ["土士", "未末", "己已", "刀力", "干千", "天夫", "人入", "贝见"])
def test_look_alikes_are_not_taken_for_each_other(pair):
    for donor, char in (pair, pair[::-1]):
        assert tuple(range(len(structures()[char].medians))) not in served(donor, char)


def bar(rows, columns):
    ink = np.zeros((DETAIL, DETAIL), np.uint8)
    ink[rows, columns] = 255
    return ink


@pytest.mark.parametrize("stretch", [0.7 + 1j, 1 + 0.7j, 1.4 + 1.4j, 0.75 + 1.3j])
def test_a_stretched_frame_keeps_its_weight(stretch):
    frame = bar(slice(40, 160), slice(40, 160)) - bar(slice(52, 148), slice(52, 148))
    canvas = np.zeros_like(frame)
    Piece.of(frame, 6).draw(canvas, Placement(stretch, 5 + 5j), weight=1)
    row, column = (round(100 * each) + 10 for each in (stretch.imag, stretch.real))
    assert canvas[row].sum() / 255 == pytest.approx(24, abs=0.6)
    assert canvas[:, column].sum() / 255 == pytest.approx(24, abs=0.6)
    assert np.ptp(np.flatnonzero(canvas[row] > 127)) == pytest.approx(
        108 * stretch.real + 11, abs=2
    )


def test_a_donor_may_not_cross_leave_or_cover_another_stroke():
    level, upright = np.linspace(20 + 30j, 108 + 30j, 10), np.linspace(64 + 31j, 64 + 110j, 10)
    planned, run = np.stack([level, upright]), np.array([False, True])
    assert fits(planned[run] + 2, run, planned, planned, 5)
    assert not fits(planned[run] - 12j, run, planned, planned, 5)  # 丁 would become 十
    assert not fits(planned[run] + 12j, run, planned, planned, 5)
    apart = np.stack([level, level + 12j])
    assert not fits(apart[run] - 10j, run, apart, apart, 5)


def test_a_cut_gives_each_side_its_own_ink():
    ink = chirogan.open_source("round").glyphs("明", DETAIL).ink[0]
    sample = cut("明", ink, structures()["明"].on_kai)
    assert [0, 4] in sample.runs.tolist()
    left, right = (Cutter(sample).ink_of(np.arange(8) // 4 == side) > 127 for side in (0, 1))
    assert not (left & right).any() and ((left | right) == (ink > 127)).all()
    assert not left[:, 128:].any() and not right[:128, :110].any()


def test_a_glyph_under_another_label_gives_no_large_donor():
    ink = chirogan.open_source("round").glyphs("川", DETAIL).ink[0]
    assert not (cut("清", ink, structures()["清"].on_kai).runs[:, 1] > 3).any()


def test_thinning_rnets_strokes_loses_none():
    logits = np.full((128, 128), -2, np.float32)
    logits[20:34, 20:100], logits[60:62, 20:100] = 2, 0.3
    points = np.array([(x, y) for x in range(24, 96) for y in (27, 60)], np.float32)
    ink = weighted(logits, points, 4)
    assert (ink[121, 50:190] > 127).all()
    logits[60:62] = -2
    assert stroke_width(weighted(logits, points[::2], 9)) < stroke_width(255 * (logits > 0)) - 1


def test_glyphs_are_written_composed_or_drawn(model):
    made, truth = model.translate("清沾乙，", style="round"), chirogan.open_source("round")
    assert made.origins == {"清": "written", "沾": "composed", "乙": "drawn"}
    assert "composed: 沾" in made.report()
    overlaps = iou(made.ink[:2], truth.glyphs("清沾").ink)
    assert overlaps[0] > 0.85 and overlaps[1] > 0.5
    alone = model.translate("清沾", style="round", components=False)
    assert not alone.origins
    np.testing.assert_array_equal(alone.ink, chirogan.load().translate("清沾", style="round").ink)


def test_composed_glyphs_have_the_samples_weight_and_do_not_depend_on_the_text(model):
    text = chars_of("val")[:40]
    made, truth = model.translate(text, style="round"), chirogan.open_source("round").glyphs(text)
    assert sum(origin == "composed" for origin in made.origins.values()) > 10
    widths = [np.mean(list(map(stroke_width, each.ink))) for each in (made, truth)]
    assert widths[0] == pytest.approx(widths[1], rel=0.05)
    assert iou(model.translate(text[::-7], style="round").ink, made.ink[::-7]).min() > 0.98


def test_another_source_keeps_its_own_shapes(model):
    assert model.translate("沾", style="round", source="song").origins == {"沾": "drawn"}


@pytest.mark.parametrize("style", ["round", "song"])
@pytest.mark.parametrize("size", [48, 400])
def test_any_size_shows_the_same_glyph(model, style, size):
    usual, other = (model.translate("清沾A", style=style, size=each).ink for each in (None, size))
    assert other.shape == (3, size, size)
    assert iou(resized(other, 48), resized(usual, 48)).min() > 0.6
    assert size < 128 or np.mean((other > 30) & (other < 225)) < 0.03
    with pytest.raises(ChiroganError, match="from 16 to 1024"):
        model.translate("清", style=style, size=5000)


def test_the_model_file_holds_the_samples(model, tmp_path):
    versions = []
    for each in (chirogan.load(), model):
        each.save(file := tmp_path / "model.safetensors")
        with safetensors.safe_open(file, "pt") as stored:
            versions.append(json.loads(stored.metadata()["chirogan"])["format_version"])
    assert versions == [1, 2]
    before, after = (m.translate("清沾", style="round").ink for m in (model, chirogan.load(file)))
    np.testing.assert_array_equal(before, after)
    data = bytearray(file.read_bytes())
    data[data.index(model.samples["round"][0].picture) + 20] ^= 1
    file.write_bytes(data)
    with pytest.raises(ModelError, match="damaged"):
        chirogan.load(file)


def test_a_fonts_report_names_each_origin_and_what_to_write(model, tmp_path):
    report = chirogan.make_font(model, tmp_path / "a.ttf", style="round", text="清沾乙钟")
    assert (report.written, report.made, report.composed) == ("清", "沾乙钟", "沾")
    assert "drawn by the networks alone: 乙钟" in (tmp_path / "a.ttf.report.txt").read_text("utf-8")
    assert any((0, 1, 2, 3, 4) in served(char, "钟") for char in report.to_write)
    assert not worth_writing(model.samples["round"], "")


def test_an_angular_style_gets_square_ends_and_keeps_short_strokes():
    cross = bar(slice(100, 124), slice(40, 200)) | bar(slice(86, 200), slice(110, 134))
    rounded = cv2.GaussianBlur(cross, (0, 0), 5)
    assert iou(squared(rounded, 12), cross) > max(0.95, iou(rounded, cross))
    assert squared(rounded, 12)[92, 122] > 127
    assert Corners.of([Sample.uncut("十", cross)]) == (True, True)
    for name in ("round", "brush", "kai"):
        glyphs = chirogan.open_source(name).glyphs(WRITTEN, DETAIL)
        assert not Corners.of(list(map(Sample.uncut, glyphs.chars, glyphs.ink))).square


def test_any_marks_can_be_cut_and_placed():
    """A blot, a dot, a hairline and scribbles, under labels that they do not show."""
    random, everything = np.random.default_rng(0), slice(None)
    marks = [bar(everything, everything), bar(slice(9, 11), slice(9, 11)), bar(128, everything)]
    for _ in range(9):
        line = random.integers(-20, 276, (1, random.integers(2, 12), 2), np.int32)
        marks.append(cv2.polylines(0 * marks[0], line, False, 255, int(random.integers(1, 40))))
    model = chirogan.load()
    model.samples["kai"] = samples = [
        cut(char, ink, structures()[char].on_kai)
        for char, ink in zip("一二三十口八川小心明江人", marks, strict=True)
    ]
    for sample in samples:
        for run in masks_of(sample.runs, max(1, len(sample.medians))):
            assert (Cutter(sample).ink_of(run) <= sample.ink).all()
    assert model.translate("旦仁兰叶只训尖志", style="kai").ink.max(axis=(1, 2)).min() == 255


def test_a_large_source_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr("chirogan.components.collecting.MOST", 3)
    networks, source = chirogan.load().networks_of("round"), chirogan.open_source("round")
    assert [each.char for each in collect(source, "一二三十口八A", networks)] == [*"一三口"]
