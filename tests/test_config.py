from dataclasses import asdict

import pytest

from chirogan.configs import load_config
from chirogan.configs.explaining import explained
from chirogan.configs.loading import PRESETS, to_yaml
from chirogan.errors import ConfigError


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_loads_and_survives_being_saved(preset, tmp_path):
    needed = ["data.fonts=fonts"] if preset == "base" else []
    config = load_config(preset, *needed, "data.styles.no=0010", "data.styles.王羲之 v1.2=a=b.ttf")
    beside = {"kai": "kai"} if config.init else {}
    assert config.data.styles == beside | {"no": "0010", "王羲之 v1.2": "a=b.ttf"}
    for write in (to_yaml, explained):
        (tmp_path / "saved.yaml").write_text(write(config), "utf-8")
        assert load_config(str(tmp_path / "saved.yaml")) == config


def test_a_stored_run_keeps_the_keys_that_are_fixed_or_renamed_now(tmp_path):
    stored = "# A chirogan run, format 1\npolish: {decay: 0.9}\nlog: {reviews: 7}"
    (tmp_path / "config.yaml").write_text(stored)
    config = load_config(str(tmp_path / "config.yaml"))
    assert (config.polish.decay, config.log.validations) == (0.9, 7)


def test_paper_is_the_paper_and_nothing_else():
    config = load_config("paper")
    shared = {"steps": 40_000, "batch_size": 16, "critic_steps": 5, "penalty": 10, "adv": 1}
    shared |= {"beta1": 0.5, "beta2": 0.999, "warmup": 0, "decay": 0.5, "bend": 0, "pool": 50}
    shared |= {"muon": False, "losses": []}
    first = shared | {"minutes": None, "lr": 1e-4, "critic_lr": 1e-4, "cls": 1}
    assert asdict(config.rnet) == first | {
        "registrar_lr": 0,
        "shift": 0,
        "rec": 100,
        "ink": 0,
        "match": 0,
        "wobble": 0,
        "foreign": 0,
        "foreign_fit": 0.8,
    }
    assert asdict(config.tnet) == first | {"cycle": 10, "content": 5, "guide": 0, "passes": None}
    changed = {"lr": 1e-5, "critic_lr": 1e-5, "cls": 2, "cycle": 20}
    added = {"glyph_adv": 1, "glyph_cls": 1, "glyph_rec": 10}
    assert asdict(config.joint) == asdict(config.tnet) | changed | added
    networks = config.networks
    assert (config.data.pairs, networks.rnet.kind, networks.tnet.kind) == (
        "never",
        "paper",
        "paper",
    )
    assert (networks.rnet.blocks, networks.tnet.blocks) == (4, 3)
    assert networks.rnet.widths == networks.tnet.widths == [64, 128, 256]
    assert networks.critic.widths == [64, 128, 256, 512, 1024, 2048]


def test_defaults():
    config = load_config()
    assert config == load_config("quick")
    assert list(config.data.styles) == ["kai", "song", "round", "brush", "running"]
    assert (config.run_dir, config.log.wandb, config.data.pairs) == (
        "runs/quick",
        "offline",
        "auto",
    )


def test_named_styles_replace_the_presets_and_a_lone_one_gets_kai():
    assert load_config("smoke", "data.styles.mine=a.ttf").data.styles == {
        "kai": "kai",
        "mine": "a.ttf",
    }


def test_a_file_lies_over_quick_and_under_the_command_line(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_bytes(
        "seed: 010\r\nrnet: {steps: 7, lr: 1e-3}\r\nrun_dir: no\r\n".encode("utf-8-sig")
    )
    config = load_config("rnet.steps=9", str(file))
    assert (config.seed, config.rnet.steps, config.rnet.lr, config.run_dir) == (10, 9, 1e-3, "no")
    assert config.networks == load_config("quick").networks


def test_values_in_pythons_spelling():
    config = load_config(
        "rnet.steps=4.0",
        "rnet.minutes=None",
        "data.disjoint=True",
        "stages=['rnet', 'joint']",
        "networks.critic.widths=[4, 8]",
        "data.max_glyphs=50.0",
    )
    assert (config.rnet.steps, config.rnet.minutes, config.data.disjoint) == (4, None, True)
    assert (config.stages, config.networks.critic.widths) == (["rnet", "joint"], [4, 8])
    assert config.data.max_glyphs == 50


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("rnet.stpes=3", "did you mean rnet.steps"),
        ("qiuck", "not a preset"),
        ("rnet.steps=many", "rnet.steps=many"),
        ("rnet.steps=2.5", "rnet.steps=2.5"),
        ("rnet.steps=", "rnet.steps"),
        ("rnet.steps=0", "at least 1"),
        ("tnet.lr=-1", "out of range"),
        ("tnet.adv=nan", "out of range"),
        ("joint.cycle=inf", "out of range"),
        ("networks.rnet.widths=[]", "out of range"),
        ("data.pairs=always", "data.pairs=always"),
        ("data.size=100", "multiple of"),
        ("data.styles.kai=kai", "second style"),
        ("data.styles.mine=", "data.styles.mine"),
        ("stages=[joint,rnet]", "in order"),
        ("stages=tnet", "start_from"),
        ("trainer.devices=7", "among 7 ranks"),
        ("trainer.precision=fp16", "trainer.precision"),
        ("networks.tnet.kind=paper", "compact"),
        ("polish.muon=true", "is not a setting"),
        ("run_dir=${nowhere}", "nowhere"),
    ],
)
def test_mistakes_are_named(argument, message):
    with pytest.raises(ConfigError, match=message):
        load_config(argument)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: [", "not valid YAML"), ("- 1", "key: value"), ("seed: 1\nseed: 2", "seed is repeated")],
)
def test_bad_files_are_named(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"bad\.yaml.*{message}"):
        load_config(str(tmp_path / "bad.yaml"))


@pytest.mark.parametrize("source", ["Mine.OTF", "photo.jpg", "."])
def test_a_source_in_a_configs_place_gets_its_key(source):
    with pytest.raises(ConfigError, match=f"data.styles.mine={source}"):
        load_config(source)


def test_feature_matching_is_refused_without_a_critic():
    with pytest.raises(ConfigError, match="needs a critic"):
        load_config("rnet.match=1", "rnet.adv=0", "rnet.cls=0")
