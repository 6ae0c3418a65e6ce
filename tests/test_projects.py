"""A project's folder: what goes in, what is corrected, and that nothing is lost."""

import io
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from common import iou
from fontTools import subset
from fontTools.ttLib import TTFont
from test_images import clean
from test_page import write_page

import chirogan
from chirogan import ChiroganError, progress
from chirogan.files import PROJECT_FILE
from chirogan.glyphs.charsets import commonest
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.project_folder import Project
from chirogan.projects import correcting, intake
from chirogan.projects.workshop import Workshop, coverage

LINES = ["永和九年", "岁在癸丑"]


def png(char, style="kai"):
    clean(style, char)[0].save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def project(tmp_path):
    project = Project.create(tmp_path / "mine")
    for char in "清河":
        intake.receive(project, f"{char}.png", png(char))
    assert intake.read_inbox(project) == (2, [])
    return project


def key_of(project, char):
    return next(key for key, each in project.read().samples.items() if each.label == char)


def test_pages_and_single_characters_become_samples_that_the_commands_read(project, tmp_path):
    write_page(tmp_path / "page.jpg", "rows", lines=LINES)
    files = {
        "page.jpg": (tmp_path / "page.jpg").read_bytes(),
        "IMG_1.png": png("鸟"),
        "b.png": b"?",
    }
    for name, data in files.items():
        intake.receive(project, name, data)
    count, notes = intake.read_inbox(Project(project.path))
    assert count == 9 and [note.subject for note in notes] == ["b.png"]
    assert set(chirogan.open_source(project.path).chars()) == set("清河鸟" + "".join(LINES))
    intake.receive(project, "again.jpg", files["page.jpg"])
    assert intake.read_inbox(project)[0] == 0 and not intake.waiting(project)

    sample = project.read().samples[key := key_of(project, "永")]
    other = project.read().samples[key_of(project, "九")].box
    before = chirogan.open_source(project.path).glyphs("永九").ink
    correcting.rebox(
        project, sample.page, [*(n - 3 for n in other[:2]), *(n + 3 for n in other[2:])], key
    )
    assert iou(chirogan.open_source(project.path).glyphs("永").ink[0], before[1]) > 0.7
    with pytest.raises(ChiroganError, match="no ink"):
        correcting.rebox(project, sample.page, [0, 0, 12, 12], key)


def test_labels_drops_and_replacements_reach_the_source_and_can_be_undone(project):
    first = key_of(project, "清")
    correcting.relabel(project, first, " 青")
    correcting.drop(project, key_of(project, "河"))
    assert project.source().chars() == "青"
    correcting.replace(project, "青", png("青", "round"))
    assert len(project.source().files) == 1 and project.read().samples[first].dropped
    correcting.drop(project, first, False)
    assert len(project.source().files) == 2
    with pytest.raises(ChiroganError, match="one character"):
        correcting.relabel(project, first, "青天")


def test_writers_side_by_side_lose_nothing(project):
    def write(number):
        with Project(project.path).changing() as record:
            record.settings[str(number)] = "set"

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(40)))
    assert len(project.read().settings) == 40


def test_a_kill_during_a_save_leaves_the_project_as_it_was(project):
    before = project.read()
    code = f"""
import os, pathlib
from chirogan.project_folder import Project
os.fsync = lambda _: os._exit(9)
with Project(pathlib.Path({str(project.path)!r})).changing() as record:
    record.samples.clear()
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert project.read() == before
    correcting.drop(project, key_of(project, "河"))


@pytest.mark.parametrize("seed", range(3))
def test_no_name_of_a_file_leads_out_of_the_inbox(project, tmp_path, seed):
    chance, pieces = random.Random(seed), ["..", "/", "\\", "C:", "CON", ".", " ", "\0", "永" * 90]
    for number in range(30):
        name = "".join(chance.choices(pieces, k=4)) + "a.png"
        intake.receive(project, name, bytes([number]))
    assert len(intake.waiting(project)) == 30
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "needs a newer chirogan"),
        ({"font": "../../other.ttf"}, "damaged"),
        ({"fonts": {"../other.ttf": {}}}, "damaged"),
        ({"samples": []}, "damaged"),
    ],
)
def test_a_record_that_cannot_be_followed_is_refused(project, change, message):
    record = project.path / PROJECT_FILE
    record.write_text(json.dumps(json.loads(record.read_bytes()) | change))
    with pytest.raises(ChiroganError, match=message):
        chirogan.open_source(project.path)


def test_a_half_made_font_is_completed_and_only_one_studio_has_it(tmp_path):
    font, subsetter = TTFont(SAMPLE_FONTS["brush"]), subset.Subsetter()
    subsetter.populate(text=commonest()[4:300] + "清")
    subsetter.subset(font)
    font.flavor = None
    font.save(file := io.BytesIO())
    project = Project.create(tmp_path / "half")
    intake.receive(project, "Half.ttf", file.getvalue())
    intake.read_inbox(project)
    workshop = Workshop(project)
    with pytest.raises(ChiroganError, match="another studio"):
        Workshop(project)
    preview, missing = workshop.preview("清河😀")
    assert missing == "😀" and set(map(ord, "清河")) <= set(
        TTFont(io.BytesIO(preview)).getBestCmap()
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("chirogan.few_shot.TUNED", 4)
        patch.setattr("chirogan.components.collecting.MOST", 4)
        path = workshop.make_font([], "commonest", ".otf")
    assert path == project.path / "fonts/Half-complete.ttf"
    assert set(chirogan.open_source(path).chars()) == {*commonest(), "清"}


def test_work_that_is_stopped_is_kept_and_a_choice_outlives_the_workshop(project):
    def stop(phase, done, total):
        if phase == "drawing" and done == 20:
            raise KeyboardInterrupt

    workshop = Workshop(project)
    with (
        pytest.raises(KeyboardInterrupt),
        progress.watched(stop),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("chirogan.glyphs.glyphset.PART", 10)
        workshop.draw_all("gb2312")
    first = workshop.proof()[0]
    workshop.redraw(char := next(iter(first)))
    chosen = workshop.proof()[0][char]
    workshop.close()
    (again := Workshop(project)).refresh()
    assert len(again.proof()[0]) == 20 and again.proof()[0][char] == chosen != first[char]


def test_coverage_grows_with_the_samples():
    few, more = coverage("清河", "gb2312"), coverage("清河林说钢草", "gb2312")
    assert (few.written, few.total) == (2, 6763) and 0.03 < few.served < more.served < 0.5
    assert few.to_write and not set(few.to_write) & set("清河")
