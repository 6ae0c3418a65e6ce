"""Files as people save them give what clean ones give, and a bad one gets a line that says why."""

import json
import os
import shutil
from pathlib import Path, PurePath

import pytest
import safetensors.torch
import torch
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from PIL import Image
from test_glyphs import box_font
from test_images import clean
from test_runs import assert_same, at_step, stop  # noqa: F401

import chirogan
from chirogan import ChiroganError, open_source
from chirogan.cli import main
from chirogan.configs import load_config
from chirogan.configs.loading import PRESETS
from chirogan.glyphs.charsets import big5, gb2312, read_charset
from chirogan.lightning_modules.run import train
from chirogan.scans.folders import write_folder
from chirogan.scans.labels import label_in_name

TEXT = "永和九年在癸丑暮春之初山亭修事也群至少"


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scans():
    Path("scans").mkdir()
    for number in range(len(TEXT)):
        Path(f"scans/{number:03}.png").touch()  # labels are read without opening an image
    return Path("scans")


@pytest.mark.parametrize(
    ("header", "name", "encoding"),
    [
        *(("filename,character", "{:03}.png", each) for each in ("gbk", "big5", "utf-16")),
        ("文件名,汉字", "{:03}.png", "gbk"),
        ("檔名,字元", "{:03}.png", "big5"),
        ("filename,character", "{}", "utf-8"),
    ],
)
def test_labels_as_chinese_excel_saves_them(scans, header, name, encoding):
    rows = [header, *(f"{name.format(n)},{char}" for n, char in enumerate(TEXT))]
    (scans / "labels.csv").write_bytes("\r\n".join(rows).encode(encoding))
    source = open_source(scans)
    assert (source.chars(), source.notes) == (TEXT, [])


def test_labels_above_the_source_and_a_linked_folder_are_read(scans):
    rows = (f"all/part/{n:03}.png,{char}" for n, char in enumerate(TEXT))
    Path("labels.csv").write_text("\n".join(["filename,character", *rows]), "utf-8")
    Path("all").mkdir()
    Path("all/part").symlink_to(scans.resolve())
    Path("all/loop").symlink_to(".")
    assert open_source("all").chars() == TEXT


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-16", "utf-8-sig"])
def test_a_charset_file_in_a_chinese_encoding(encoding):
    text = (big5() if encoding == "big5" else gb2312())[:3000:20]
    Path("chars.txt").write_bytes(text.encode(encoding))
    assert read_charset("chars.txt") == text


def test_a_json_list_is_a_charset():
    Path("chars.json").write_text(json.dumps(list(TEXT)))
    assert read_charset("chars.json") == TEXT


@pytest.mark.parametrize(
    ("name", "label"),
    [("001_永.png", "永"), ("hand+永.png", "永"), ("和 - 副本.jpg", "和"), ("\uf9d1.png", "六")],
)
def test_a_name_with_one_hanzi_is_its_label(name, label):
    assert label_in_name(PurePath(name)) == label


@pytest.mark.parametrize(("suffix", "kind"), [(".jfif", "JPEG"), (".avif", "AVIF")])
def test_what_a_browser_saves_is_read(suffix, kind):
    clean()[0].save(f"永{suffix}", kind)
    assert open_source(".").glyphs().chars == "永"


def test_a_strip_among_scans_costs_only_itself():
    clean()[0].save("永.png")
    Image.new("L", (1600, 1)).save("strip.png")
    glyphs = open_source(".").glyphs()
    assert glyphs.chars == "永" and "strip.png: is only a strip" in glyphs.report()


@pytest.mark.parametrize(("encoding", "codec"), [(3, "gbk"), (4, "big5"), (0, None)])
def test_a_font_from_before_unicode_is_read_or_refused_with_the_cause(encoding, codec):
    font, table = box_font(), CmapSubtable.newSubtable(4)
    table.platformID, table.platEncID, table.language = 3, encoding, 0
    names = font.getBestCmap()
    table.cmap = {int.from_bytes(c.encode(codec or "gbk")): names[ord(c)] for c in "一二口"}
    font["cmap"].tables = [table]
    del font["OS/2"]
    font.save("old.ttf")
    if codec:
        assert open_source("old.ttf").glyphs().chars == "一二口"
    else:
        with pytest.raises(ChiroganError, match="character map"):
            open_source("old.ttf")


def test_hanzi_that_share_a_filler_are_missing():
    font = box_font()
    for table in font["cmap"].tables:
        table.cmap |= dict.fromkeys(map(ord, TEXT), table.cmap[ord("口")])
    font.save("filler.ttf")
    assert open_source("filler.ttf").glyphs("一" + TEXT).missing == TEXT


ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10)
)


@pytest.mark.parametrize(
    ("content", "command", "message"),
    [
        ("", "train smoke rnet.batch_size=10000000000", "out of range"),
        ("", "train smoke rnet.pool=10000000000", "out of range"),
        ("a: " + "[" * 5000 + "]" * 5000, "train file", "nested too deeply"),
        (ALIASES, "train file", "with its aliases"),
        ('["' + '",' + "[" * 10**6, "font --style song --charset file --out a.ttf", "JSON list"),
        ("[" * 10**6, "strokes sample file --out a.png", "file"),
        ("", "glyphs --text 永 --out loop", "loop"),
        ("", "glyphs --text 永 --out loop.png", "loop"),
    ],
    ids=lambda value: value[:30],
)
def test_an_extreme_input_gets_one_line(content, command, message):
    Path("file").write_text(content)
    for name in ("loop", "loop.png"):
        Path(name).symlink_to(name)
    with pytest.raises(SystemExit, match=message):
        main(command.split())


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header.update(size=65),
        lambda header: header.update(trained_chars={}),
        lambda header: header.pop("trained_chars"),
        lambda header: header["rnet"].update(widths=[2048] * 3, blocks=32),
    ],
)
def test_a_model_whose_settings_are_wrong_is_refused_before_it_is_built(finished, change):
    with safetensors.safe_open(finished / "model.safetensors", "pt") as file:
        header = json.loads(file.metadata()["chirogan"])
    change(header)
    tensors = safetensors.torch.load_file(finished / "model.safetensors")
    safetensors.torch.save_file(tensors, "bad", {"chirogan": json.dumps(header)})
    with torch.profiler.profile(profile_memory=True) as profile, pytest.raises(ChiroganError):
        chirogan.load("bad")
    assert sum(max(0, each.self_cpu_memory_usage) for each in profile.events()) < 200e6


def test_an_empty_metrics_file_is_named(smoke, finished):
    shutil.copytree(finished, "run")
    Path("run/metrics.json").write_text("")
    with pytest.raises(ChiroganError, match=r"metrics\.json: is damaged"):
        train(smoke())


def test_a_cache_entry_is_made_again_if_it_is_damaged_or_the_rasteriser_is_another(
    smoke, loaded, monkeypatch
):
    config = smoke("data.cache_dir=cache", "data.styles.song=song", "data.max_glyphs=20")
    glyphs = loaded(config).store.glyphs
    for entry in Path("cache").glob("*.safetensors"):
        entry.write_bytes(entry.read_bytes()[:-9000] + bytes(9000))
    assert torch.equal(loaded(config).store.glyphs, glyphs)
    monkeypatch.setattr("chirogan.datamodules.cache.RASTERISER", "another")
    loaded(config)
    assert len(list(Path("cache").glob("*.safetensors"))) == 4


@pytest.mark.parametrize("argument", [str(PRESETS["paper"]), "mine.yaml"])
def test_a_preset_is_known_by_its_path_and_by_extends(argument):
    Path("mine.yaml").write_text("extends: paper")
    assert load_config(argument, "run_dir=x") == load_config("paper", "run_dir=x")


@pytest.fixture
def stopped(quiet, at_step):  # noqa: F811
    write_folder(open_source("song").glyphs(gb2312()[:20]), Path("sc"))
    command = ["train", "smoke", *quiet, "stages=rnet", "run_dir=run"]
    at_step("rnet", 2, stop)
    with pytest.raises(SystemExit, match="stopped at rnet step"):
        main([*command, "data.styles.mine=sc"])
    return command


def test_a_run_resumes_however_its_paths_are_spelled(stopped, capsys):
    main([*stopped, "data.styles.mine=./sc/"])
    assert "Resuming from rnet step" in capsys.readouterr().err


def test_a_run_resumes_from_another_working_folder(stopped, capsys):
    os.chdir("sc")
    main(["train", "../run/config.yaml"])
    assert "Resuming from rnet step" in capsys.readouterr().err
    assert Path("../run/model.safetensors").exists()


def test_an_edited_config_is_held_against_the_checkpoint(stopped):
    file = Path("run/config.yaml")
    file.write_text(file.read_text().replace("pairs: auto", "pairs: never"))
    with pytest.raises(SystemExit, match=r"data\.pairs was auto and is now never"):
        main(["train", str(file)])


def test_a_finished_run_names_scans_that_changed(stopped):
    main([*stopped, "data.styles.mine=sc"])
    shutil.copy(*sorted(Path("sc").glob("U*"))[:2])
    with pytest.raises(SystemExit, match="the glyphs of mine changed"):
        main([*stopped, "data.styles.mine=sc"])


def test_the_moment_baseline_draws_with_the_runs_last_rnet(smoke, finished):
    train(smoke("moment", "stages=[]", f"start_from={finished}"))
    ours, theirs = (chirogan.load(each).rnet.state_dict() for each in ("run", finished))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)
