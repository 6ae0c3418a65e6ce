import itertools
from collections import Counter

import numpy as np
import pytest
import torch

from chirogan import open_source, skeletonize
from chirogan.datamodules import cache, datamodule
from chirogan.datamodules.datamodule import Stream
from chirogan.glyphs.charsets import gb2312, split_of, stand_in
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.losses import guide
from chirogan.networks.skeletons import Skeletons
from chirogan.scans.folders import write_folder
from chirogan.training.retrieval import PartRetrieval


def drawn(points, size=64):
    return Skeletons.draw(points, size).image[:, 0] > 0


def identities(config):
    """The style and the character behind each glyph's ink, and behind each wide skeleton."""
    by_ink, by_skeleton = {}, {}
    for number, source in enumerate(config.data.styles.values()):
        glyphs = open_source(source).glyphs(gb2312()[: config.data.max_glyphs], 64)
        lines = skeletonize(glyphs.ink, width=4)
        for char, ink, skeleton in zip(glyphs.chars, glyphs.ink, lines, strict=True):
            by_ink[(ink >= 128).tobytes()] = by_skeleton[skeleton.tobytes()] = number, char
    return by_ink, by_skeleton


def test_batches_hold_training_glyphs_with_their_own_skeletons_and_partners(smoke, loaded):
    config = smoke()
    by_ink, by_skeleton = identities(config)
    batch = loaded(config).store.draw(4000, seed=1)
    glyphs = [by_ink[ink.numpy().tobytes()] for ink in batch.ink >= 128]
    skeletons, partners = (
        [by_skeleton[image.numpy().tobytes()] for image in drawn(points)]
        for points in (batch.points, batch.partner)
    )
    assert skeletons == glyphs
    assert [style for style, _ in glyphs] == batch.source.tolist()
    assert partners == [
        (t, char) for t, (_, char) in zip(batch.target.tolist(), glyphs, strict=True)
    ]
    assert {char for _, char in glyphs} == {c for c in gb2312()[:100] if split_of(c) == "train"}


def test_no_held_out_character_is_in_the_store_or_the_bank_of_parts(smoke, loaded):
    config = smoke("data.pairs=never")
    data, (_, by_skeleton) = loaded(config), identities(config)
    points = data.store.points(torch.arange(len(data.store.glyphs)))
    images = drawn(points)
    assert {split_of(by_skeleton[image.numpy().tobytes()][1]) for image in images} == {"train"}
    bank = PartRetrieval(data.store, 64).maps
    torch.testing.assert_close(bank, guide.directions(Skeletons.draw(points, 64)))
    for split in ("val", "test"):
        assert set(map(split_of, data.held_out(split)["song"].chars)) == {split}


def test_retrieval_finds_the_parts_of_the_target_style(smoke, loaded):
    store = loaded(smoke("data.pairs=never")).store
    maps = guide.directions(Skeletons.draw(store.points(torch.arange(8)), 64))
    parts = PartRetrieval(store, 64)
    own, other = ((parts(maps, torch.full((8,), s))[0] - maps).square().mean() for s in (0, 2))
    assert own < other / 5


def test_disjoint_styles_share_no_character(smoke, loaded):
    data = loaded(smoke("data.disjoint=true"))
    assert set(Counter(itertools.chain(*data.trained_chars.values())).values()) == {1}
    assert data.store.pairing() == "none"


def test_styles_are_balanced_however_unequal(smoke, loaded, tmp_path):
    write_folder(open_source("song").glyphs(gb2312()[:5]), tmp_path / "few")
    data = loaded(smoke(f"data.styles.few={tmp_path / 'few'}"))
    assert data.store.draw(16, seed=3).source.bincount().tolist() == [8, 8]
    assert data.store.pairing() == "some"


def test_missing_and_blank_glyphs_are_left_out(smoke, loaded, tmp_path):
    glyphs = open_source("song").glyphs("永和九")
    glyphs.ink[1] = 0
    write_folder(glyphs, tmp_path / "mine")
    (tmp_path / "set.txt").write_text("永和九年", "utf-8")
    data = loaded(
        smoke(f"data.styles.mine={tmp_path / 'mine'}", f"data.charset={tmp_path}/set.txt")
    )
    assert data.counts["mine"]["glyphs"] == data.counts["mine"]["trained"] == 2
    assert data.trained_chars["mine"] == "永九"


def test_ranks_share_out_each_batch_and_a_stream_starts_anywhere(smoke, loaded):
    store = loaded(smoke()).store
    first, second = map(Stream(store, "s", 6).batch, range(2))
    assert not torch.equal(first.ink, second.ink)
    for rank in (0, 1):
        part = Stream(store, "s", 6, rank, 2).batch(1)
        assert all(torch.equal(a, b[rank::2]) for a, b in zip(part, second, strict=True))


def test_a_set_too_large_for_the_gpu_stays_on_the_host(smoke, loaded, monkeypatch):
    data = loaded(smoke())
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (data.store.nbytes, 2**40))
    data.place(torch.device("cuda", 0))
    assert data.store.draw(4, seed=0).ink.device.type == "cpu"


@pytest.fixture
def extractions(monkeypatch):
    calls = []
    monkeypatch.setattr(cache, "skeletonize", lambda ink: calls.append(1) or skeletonize(ink))
    return calls


def test_the_cache_is_keyed_by_content_and_settings(tmp_path, extractions):
    def extract(folder, text="永和", size=32):
        cache.extract(open_source(tmp_path / folder), text, size, tmp_path / "cache")
        return len(extractions)

    for folder, font in (("a", "kai"), ("same", "kai"), ("other", "song")):
        write_folder(open_source(font).glyphs("永和"), tmp_path / folder)
    assert [extract("a"), extract("a"), extract("same")] == [1, 1, 1]
    assert [extract("other"), extract("a", text="永"), extract("a", size=64)] == [2, 3, 4]


def test_a_damaged_cache_is_made_again(tmp_path, extractions):
    good = cache.extract(open_source("kai"), "永", 32, tmp_path).glyphs.clone()
    (entry,) = tmp_path.glob("*.safetensors")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert torch.equal(cache.extract(open_source("kai"), "永", 32, tmp_path).glyphs, good)
    assert len(extractions) == 2


def test_packing_keeps_every_pixel_on_its_side_of_the_threshold():
    ink = torch.arange(256, dtype=torch.uint8).view(1, 16, 16)
    again = cache.unpack_glyphs(cache.pack_glyphs(ink))
    assert torch.equal(again >= 128, ink >= 128)
    assert (again.int() - ink).abs().max() <= 15
    assert (again.min(), again.max()) == (0, 255)


def test_images_pair_by_label_even_if_doubted_and_a_small_set_trains_whole(smoke, loaded, tmp_path):
    held_out = next(char for char in gb2312() if split_of(char) == "test")
    ink = np.concatenate([open_source("kai").glyphs(c).ink for c in f"書永永鹰和{held_out}"])
    ink[2] = open_source("song").glyphs("永").ink[0]
    labels = f"書永永国{stand_in(b'')}{held_out}"
    write_folder(GlyphSet(labels, ink, files=[f"{n}.png" for n in range(6)]), tmp_path / "mine")
    data = loaded(smoke(f"data.styles.mine={tmp_path / 'mine'}"))
    counts = data.counts["mine"]
    assert [counts[kind] for kind in ("trained", "held out", "unlabelled", "doubted")] == [
        6,
        0,
        1,
        1,
    ]
    assert data.trained_chars["mine"] == f"書永国{held_out}"
    kai, (in_kai, own) = data.trained_chars["kai"], data.store.partners[-6:].T.tolist()
    assert [kai[index] if index >= 0 else None for index in in_kai] == [*"書永永国", None, None]
    assert own == list(range(len(kai), len(kai) + 6))


def test_unlabelled_images_split_by_their_content(smoke, loaded, tmp_path, monkeypatch):
    monkeypatch.setattr(datamodule, "FEW_IMAGES", 100)
    ink = open_source("song").glyphs(gb2312()[:120], 64).ink
    held = []
    for name, order in (("a", ink), ("b", ink[::-1])):
        files = [f"{number}.png" for number in range(120)]
        write_folder(GlyphSet(stand_in(b"") * 120, order, files=files), tmp_path / name)
        data = loaded(smoke(f"data.styles.mine={tmp_path / name}", "data.max_glyphs=120"))
        held.append({each.tobytes() for each in data.held_out("val")["mine"].ink})
        assert data.store.pairing() == "none"
        assert data.counts["mine"]["trained"] + data.counts["mine"]["held out"] == 120
    assert held[0] == held[1] and 0 < len(held[0]) < 15
