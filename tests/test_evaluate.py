"""The judges and `chirogan evaluate`. InceptionV3's weights come from Hugging Face."""

import json
import re
from types import SimpleNamespace

import pytest
import safetensors.torch
import torch
from common import chars_of

import chirogan
from chirogan.cli import main
from chirogan.configs import load_config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.judging import prepare_judges
from chirogan.glyphs.charsets import split_of
from chirogan.lightning_modules.run import train
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.judges import pairs, trunk
from chirogan.metrics.judges.panel import Judges
from chirogan.metrics.report.results import mistaking
from chirogan.scans.folders import write_folder

SMALL = "judges.pairs=250"  # which the three styles of `smoke` can give by themselves
CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def judged(quiet):
    config = load_config("smoke", *quiet, SMALL)
    data = GlyphDataModule(config.data)
    data.setup()
    return SimpleNamespace(
        config=config, data=data, judges=prepare_judges(data, config.judges, CPU)
    )


@pytest.fixture
def offline(monkeypatch):
    create = trunk.timm.create_model

    def refuse(name, pretrained, **options):
        if pretrained:
            raise ConnectionError("no route")
        return create(name, **options)

    monkeypatch.setattr(trunk.timm, "create_model", refuse)


def test_the_judges_pass_real_glyphs_and_catch_planted_faults(judged):
    """These judges saw only 90 small glyphs of each style, so the bounds are loose."""
    text = chars_of("val")[:40]
    sets = {style: chirogan.open_source(style).glyphs(text, 64) for style in judged.data.styles}
    evaluator = Evaluator(sets, judged.judges, thorough=True)
    real, copied, wrong = (
        {
            name: each.get("value")
            for name, each in evaluator.score(w).summary()["translate"].items()
        }
        for w in (evaluator.truth, evaluator.copying, mistaking(evaluator, hard=False))
    )
    assert real["ser"] < 0.1 and real["style_accuracy"] == pytest.approx(1 - real["ser"])
    assert real["cer"] < 0.3
    assert copied["ser"] > 0.9 and copied["cer"] == 0
    assert wrong["cer"] > 0.9 and wrong["ser"] < 0.1
    assert abs(real["kid"]) < copied["kid"] / 10


def test_the_judges_are_cached_and_learn_from_training_characters_only(judged, monkeypatch):
    lessons = []
    monkeypatch.setattr(Judges, "learn", lambda self, *given: lessons.append(given))
    ink = torch.from_numpy(judged.data.held_out("val")["song"].ink)
    state = torch.get_rng_state()
    again = prepare_judges(judged.data, judged.config.judges, CPU).predict(ink)
    assert torch.equal(state, torch.get_rng_state())
    torch.testing.assert_close(again, judged.judges.predict(ink), rtol=0, atol=0)
    assert not lessons and not again.code.requires_grad

    config = load_config("smoke", "judges.pairs=5000").judges
    prepare_judges(judged.data, config, CPU)
    ((own, further, _),) = lessons
    assert (len(own), len(further)) == (3, 2)  # too few pairs, so the other sample fonts join
    assert {split_of(char) for glyphs in own + further for char in glyphs.chars} == {"train"}


def test_pairs_are_what_they_claim_and_hold_look_alikes():
    text = "己已巳大太犬永龘鑫一"
    sets = [chirogan.open_source(style).glyphs(text) for style in ("kai", "song", "round")]
    chars = "".join(glyphs.chars for glyphs in sets)
    same, different = pairs.draw_pairs(sets, 24)
    assert len(set(map(tuple, same.tolist()))) == len(different) == 24
    assert all(a != b and chars[a] == chars[b] for a, b in same)
    assert all(chars[a] != chars[b] for a, b in different)
    nearest = pairs.look_alikes(sets[1].ink, 2)
    assert [{text[index] for index in nearest[row]} for row in (0, 3)] == [set("已巳"), set("太犬")]


def test_training_with_judges_logs_them_and_learns_the_same(judged, smoke, finished, tmp_path):
    scores = train(smoke(SMALL, "judges.in_training=true"))["validation"]["translate/kai/song"]
    assert scores["ser"]["glyphs"] == scores["cer"]["glyphs"] == scores["iou"]["glyphs"]
    assert "val_cer/redraw" in (tmp_path / "run/logs/version_0/metrics.csv").read_text()
    with_judges, without = (chirogan.load(run).state_dict() for run in (tmp_path / "run", finished))
    torch.testing.assert_close(with_judges, without, rtol=0, atol=0)


def test_without_weights_training_fails_first_and_evaluation_says_why(
    offline, smoke, finished, tmp_path
):
    with pytest.raises(chirogan.ChiroganError, match=r"no route.*judges\.weights=FILE"):
        train(smoke("judges.in_training=true"))
    assert not (tmp_path / "run/checkpoints").exists()
    main(["evaluate", str(finished), f"--out={tmp_path / 'out'}"])
    scores = json.loads((tmp_path / "out/metrics.json").read_bytes())["rows"][2]["scores"]
    assert all("no route" in scores["translate"][name]["absent"] for name in ("ser", "cer", "kid"))
    assert scores["translate"]["iou"]["value"] > 0
    assert re.search(r"\(1\) Absent: .*no route", (tmp_path / "out/table.md").read_text("utf-8"))


def test_weights_may_come_from_a_file(judged, offline, tmp_path):
    state = {k: v.contiguous() for k, v in judged.judges.trunk.inception.state_dict().items()}
    safetensors.torch.save_file(state, tmp_path / "good.safetensors")
    assert trunk.Trunk(str(tmp_path / "good.safetensors")).digest() == judged.judges.trunk.digest()
    torch.save(dict(list(state.items())[:5]), tmp_path / "part.pth")
    (tmp_path / "text.pth").write_text("not weights")
    for name in ("part.pth", "text.pth", "none.pth"):
        with pytest.raises(chirogan.ChiroganError, match=f"{name}: no"):
            trunk.Trunk(str(tmp_path / name))


def test_models_stand_side_by_side_and_names_stay_text(judged, finished, smoke, tmp_path, capsys):
    name = "<img src=x>|*"
    styles = [f"data.styles.{style}={style}" for style in judged.data.styles]
    train(smoke(*styles, "data.size=64", "data.max_glyphs=100", preset="copy", name=name))
    out, models = tmp_path / "out", [str(finished), str(tmp_path / name)]
    main(["evaluate", *models, SMALL, "data.tasks=kai/brush", "--split=val", f"--out={out}"])
    assert str(out / "report.html") in capsys.readouterr().out

    results = json.loads((out / "metrics.json").read_bytes())
    real, copied, trained, copy_model = results["rows"]
    in_training = json.loads((finished / "metrics.json").read_bytes())["validation"]
    assert trained["scores"]["translate"]["iou"] == in_training["translate"]["iou"]
    assert trained["scores"]["tasks"] == trained["scores"]["translate/kai/brush"]
    assert copy_model["scores"] == copied["scores"] and not copy_model["converged"]
    assert results["judges"]["translate"]["matched"] == real["scores"]["translate"]["cer"]
    assert [n for n, each in trained["scores"]["translate"].items() if "absent" in each] == [
        "lpips"
    ]

    page, table = ((out / file).read_text("utf-8") for file in ("report.html", "table.md"))
    assert "<img src=x>" not in page and "&lt;img src=x&gt;" in page
    assert page.count("data:image/png") == 6 + 2 * 24
    assert r"\<img src=x\>\|\*; labels; not converged | 100.0 | 100.0 | 0.0 | 0.0 |" in table
    assert "| Method | SER % kai→brush | SER % total | CER % kai→brush |" in table


def test_a_style_with_no_held_out_glyph_gets_all_but_an_iou(offline, smoke, tmp_path):
    write_folder(chirogan.open_source("song").glyphs("永和九年"), tmp_path / "mine")
    train(smoke(f"data.styles.mine={tmp_path / 'mine'}", "data.max_glyphs=100", preset="copy"))
    main(["evaluate", str(tmp_path / "run"), "--split=val", f"--out={tmp_path / 'out'}"])
    row = json.loads((tmp_path / "out/metrics.json").read_bytes())["rows"][2]
    assert "share no" in row["scores"]["translate"]["iou"]["absent"]
    assert row["scores"]["translate"]["ocr_error"]["glyphs"] > 0
    assert "converged" not in row


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out={run}"], "metrics.json: exists"),
        (["rnet.lr=1"], "only keys under data and judges"),
        (["pretrained"], "draws at 128 px"),
        (["nowhere"], "no such model"),
        (["data.tasks=kai/round"], "not source/target"),
        (["data.max_glyphs=2"], "nothing to score"),
        (["judges.weights=none.pth"], "no such file"),
        (["data.styles.a=kai", "data.styles.b=song"], "has none of the styles"),
    ],
)
def test_bad_input_is_one_line(finished, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["evaluate", str(finished), *(each.format(run=finished) for each in arguments)])
    assert not any(tmp_path.iterdir())
