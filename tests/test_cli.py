import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import chirogan
from chirogan.cli import main, parse
from chirogan.typesetting import broken


def ink_of(path):
    return 255 - np.asarray(Image.open(path))


def test_glyphs_and_skeletons(tmp_path, capsys):
    main(["glyphs", "song", "--text", "永和😀", "--out", str(tmp_path / "g")])
    assert "2 glyphs, 1 missing (😀)" in capsys.readouterr().out
    names = {"U+6C38.png", "U+548C.png", "labels.csv", "report.txt", "sheet.png"}
    assert {path.name for path in (tmp_path / "g").iterdir()} == names
    glyph = chirogan.open_source("song").glyphs("永").ink[0]
    np.testing.assert_array_equal(ink_of(tmp_path / "g/U+6C38.png"), glyph)
    for width in (1, 4):
        out = tmp_path / str(width)
        main(["skeleton", str(tmp_path / "g"), "--width", str(width), "--out", str(out)])
        expected = chirogan.skeletonize(glyph, width=width)
        np.testing.assert_array_equal(ink_of(out / "U+6C38.png") > 0, expected)


def test_a_text_is_set_with_its_repeats_gaps_and_lines(finished, tmp_path):
    out = tmp_path / "new/text.PNG"
    main(
        [
            "translate",
            "--model",
            str(finished),
            "--style",
            "song",
            "--text",
            "永 永\n和",
            "--out",
            str(out),
        ]
    )
    cells = ink_of(out).reshape(2, 64, 3, 64).swapaxes(1, 2).reshape(6, 64, 64)
    expected = chirogan.load(finished).translate("永和", style="song").pick("永 永和  ")
    np.testing.assert_array_equal(cells, expected)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("glyphs nowhere.ttf --out out", "nowhere.ttf: no such file"),
        ("glyphs note.txt --out out", "note.txt: cannot be read as a font"),
        ("glyphs --text 😀 --out out", "nothing to draw"),
        ("glyphs --text 永 --out .", "already exists"),
        ("glyphs --text 永 --out note.txt/x.png", "note.txt"),
        ("glyphs --out all.png", "needs --text"),
        ("glyphs --text 永 --order rows --out out", "`glyphs --page`"),
        ("skeleton --text 永 --out a.jpg", "a .png or .svg file"),
        ("translate --style song --model lost --out out", "no such model"),
        ("translate --style song --model note.txt --out out", "not a chirogan model"),
        ("translate --style gothic --model MODEL --out out", "it has kai, song, brush"),
        ("train smoke rnet.step=1", "did you mean"),
        ("train smoke data.styles.mine=lost.ttf", "lost.ttf"),
        ("train smoke stages=joint start_from=lost", "neither a checkpoint"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(
    command, message, finished, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text("mine")
    with pytest.raises(SystemExit) as exit_info:
        main(command.replace("MODEL", str(finished)).split())
    assert message in exit_info.value.code
    assert "\n" not in exit_info.value.code
    assert [path.name for path in tmp_path.iterdir()] == ["note.txt"]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import chirogan.cli; chirogan.cli.build_parser()", {"torch", "numpy", "PIL"}),
        ("chirogan.skeletonize(chirogan.open_source('kai').glyphs('永').ink)", {"torch"}),
        (
            "chirogan.load(sys.argv[1]).translate('永', style='song')",
            {"lightning", "wandb", "torchmetrics", "omegaconf", "chirogan.configs"},
        ),
    ],
)
def test_each_use_imports_only_what_it_needs(code, absent, finished):
    program = f"import sys, chirogan; {code}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, finished], text=True).split()
    assert "chirogan" in modules
    assert not absent & set(modules)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("train a --show b", "settings"),
        ("sweep warp --trials 2 a b", "settings"),
        ("evaluate a --split val b", "models"),
        ("font a --style s b --out f.ttf", "sources"),
        ("strokes fit a --out m.json b", "sources"),
    ],
)
def test_an_option_may_stand_amid_a_list(line, name):
    assert getattr(parse(line.split()), name) == ["a", "b"]
    with pytest.raises(SystemExit):
        parse([*line.split(), "--unknown"])


@pytest.mark.parametrize("seed", range(5))
def test_no_line_starts_with_a_stop_or_ends_with_an_opening_mark(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices(["永", "永", "和，", "“九", "年。”", "岁……"], k=60))
    lines = list(broken(text, line := chance.randint(5, 20)))
    assert "".join(lines) == text and max(map(len, lines)) <= line
    assert not any(each[0] in "，。”" or each[-1] == "“" or each.count("…") % 2 for each in lines)
    assert all(len(each) > line - 4 for each in lines[:-1])
