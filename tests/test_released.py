"""What release 0.1.0 stored still opens whole, and gives the results that it gave then.

That release wrote everything in the archive, with relative paths. `results.npz` holds its own
results, and `resumed.safetensors` the model that it made by resuming the run `stopped`.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch

import chirogan
from chirogan import strokes
from chirogan.cli import main


@pytest.fixture
def results(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "released/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    with np.load("results.npz") as stored:
        return dict(stored)


def assert_draws(model, style, source, expected):
    drawn = chirogan.load(model).translate_images(source, style=style, exact=True)
    assert expected.std() > 10
    np.testing.assert_allclose(drawn.astype(int), expected, atol=2)


@pytest.mark.parametrize(("run", "style"), [("finished", "song"), ("added", "mine")])
def test_a_model_draws_as_it_did(results, run, style):
    assert_draws(run, style, results["source"], results[run])


@pytest.mark.parametrize("run", ["finished", "added"])
def test_a_finished_run_is_still_known_as_finished(results, run, capsys):
    before = Path(run, "model.safetensors").read_bytes()
    main(["train", f"{run}/config.yaml"])
    assert "finished already" in capsys.readouterr().err
    assert Path(run, "model.safetensors").read_bytes() == before


def test_a_stopped_run_resumes_to_the_same_model(results, quiet, capsys):
    main(["train", "stopped/config.yaml", *quiet])
    assert "Resuming from tnet step 4" in capsys.readouterr().err
    ours, theirs = (chirogan.load(each) for each in ("stopped", "resumed.safetensors"))
    assert ours.settings == theirs.settings
    # Another CPU rounds otherwise, and Adam's first steps magnify that.
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=2e-3, rtol=0)


def test_a_folder_of_glyphs_gives_the_same_glyphs(results):
    glyphs = chirogan.open_source("glyphs").glyphs()
    assert (glyphs.chars, glyphs.notes) == ("永和九年岁在癸丑", [])
    np.testing.assert_array_equal(glyphs.ink, results["glyphs"])


def test_landmarks_and_a_stroke_model_give_the_same_shapes(results):
    _, landmarks = strokes.load_landmarks(["landmarks.json"])
    np.testing.assert_allclose(landmarks.shapes(), results["landmarks"], atol=1e-6)
    shapes = strokes.load_model("stroke.json").shapes(np.array([[1.0, -1.0]]))
    np.testing.assert_allclose(shapes, results["stroke"], atol=1e-9)
