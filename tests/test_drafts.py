"""A font made again: only what changed is drawn anew."""

import shutil
from pathlib import Path

import pytest
from common import drawn, iou
from test_images import clean

import chirogan
from chirogan.cli import main
from chirogan.fonts.draft import Draft

WRITTEN, MADE = "清河江海林村好妈明时吃叫你他红绿", "湖汉树姐晴唱们纸钢铁乙"


def make(*options):
    main(["font", "--like=own", f"--text={MADE}{WRITTEN}", "--out=a.ttf", *options])
    return Draft.read(Path("a.draft"))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafts")
    (folder / "own").mkdir()
    for char, image in zip(WRITTEN, clean("kai", WRITTEN), strict=True):
        image.save(folder / f"own/{char}.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make()
    return folder


@pytest.fixture
def before(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first, tmp_path / "copy"))
    return Draft.read(Path("a.draft"))


def changed(before, after):
    return {char for char, glyph in after.glyphs.items() if before.glyphs.get(char) != glyph}


def test_with_no_change_nothing_is_learned_or_drawn(before, monkeypatch):
    files = {name: Path(name).read_bytes() for name in ("a.ttf", "a.ttf.report.txt")}
    monkeypatch.setattr("chirogan.few_shot.tune", None)
    monkeypatch.setattr("chirogan.fonts.drafting.trace", None)
    make()
    assert {name: Path(name).read_bytes() for name in files} == files


@pytest.mark.parametrize("removed", [False, True])
def test_a_changed_sample_changes_the_glyphs_that_had_its_ink_and_no_others(before, removed):
    donor = before.glyphs["湖"].donors[0]
    clean("brush", donor)[0].save(f"own/{donor}.png")
    if removed:
        Path(f"own/{donor}.png").unlink()
    after = make()
    assert changed(before, after) == {donor, *(c for c in MADE if donor in before.glyphs[c].donors)}
    assert (after.glyphs[donor].origin == "written") != removed
    assert not (removed and any(donor in glyph.donors for glyph in after.glyphs.values()))


def test_a_new_sample_replaces_its_glyph_and_lends_its_components(before):
    clean("kai", "钢")[0].save("own/钢.png")
    after = make()
    assert {"钢", "铁"} <= changed(before, after) <= {"钢", "铁", "湖"}
    assert "钢" in after.glyphs["铁"].donors
    assert iou(drawn("a.ttf", "钢"), chirogan.open_source("own").glyphs("钢").ink) > 0.9


def test_many_new_samples_teach_the_networks_anew(before):
    for char, image in zip("永和九年", clean("kai", "永和九年"), strict=True):
        image.save(f"own/{char}.png")
    assert make().key != before.key


def test_another_drawing_is_of_that_glyph_alone_and_is_kept(before):
    after = make("--redraw=湖乙")
    assert changed(before, after) == {"湖", "乙"}
    font = Path("a.ttf").read_bytes()
    make()
    assert Path("a.ttf").read_bytes() == font
    assert changed(after, make("--redraw=乙")) == {"乙"}
    with pytest.raises(SystemExit, match="清 cannot be drawn again"):
        make("--redraw=清")


def test_another_style_takes_nothing_from_the_draft(before):
    report = chirogan.make_font(chirogan.load(), "a.ttf", style="song", text=MADE)
    assert not report.kept and not report.composed


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_file_that_is_no_draft_is_left_alone(before, keep):
    data = Path("a.draft").read_bytes()
    Path("a.draft").write_bytes(data := b"mine" + data[: int(keep * len(data))])
    with pytest.raises(SystemExit, match=r"no font's draft|chirogan did not write it"):
        make()
    assert Path("a.draft").read_bytes() == data
