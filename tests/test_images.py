"""Images as people keep them give the glyphs of their clean forms."""

import io
import struct
import zlib
from functools import cache
from pathlib import Path, PurePath

import numpy as np
import pytest
from common import iou
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from chirogan import ChiroganError, open_source
from chirogan.cli import main
from chirogan.glyphs import resemblance
from chirogan.scans.background import without_background
from chirogan.scans.cutouts import cut_out
from chirogan.scans.folders import write_folder
from chirogan.scans.ink import without_padding
from chirogan.scans.labels import label_in_name

TEXT = "永心口小三鹰州国"
SIDE = 256


@cache
def clean(style="brush", text=TEXT):
    ink = open_source(style).glyphs(text, SIDE).ink
    return [ImageOps.expand(Image.fromarray(255 - each), 20, 255) for each in ink]


def read(folder, images, suffix=".png", **options):
    folder.mkdir()
    for number, image in enumerate(images):
        image.save(folder / f"{number:04}{suffix}", **options)
    glyphs = open_source(folder).glyphs()
    assert not glyphs.notes
    return glyphs.ink


def tinted(image, ink=(30, 25, 20), paper=(225, 205, 160)):
    return ImageOps.colorize(image, ink, paper)


def lit(image):
    y, x = np.mgrid[: image.height, : image.width] / image.width
    return Image.fromarray((tinted(image) * (1 - 0.3 * x - 0.2 * y**2)[..., None]).astype(np.uint8))


def speckled(image):
    rng, pixels = np.random.default_rng(0), np.array(image)
    for y, x in rng.integers(0, image.width - 2, (120, 2)):
        pixels[y : y + 2, x : x + 2] = 255 - pixels[y, x]
    return Image.fromarray(
        (0.8 * pixels + rng.normal(25, 6, pixels.shape)).clip(0, 255).astype("u1")
    )


def marked(image, colour="red"):
    """A practice grid and a seal, under the ink."""
    paper, end = Image.new("RGB", image.size, "white"), image.width - 5
    draw = ImageDraw.Draw(paper)
    draw.rectangle((4, 4, end, end), outline=colour, width=4)
    for line in ((4, 4, end, end), (4, end, end, 4), (4, end / 2, end, end / 2)):
        draw.line(line, colour, 3)
    draw.rectangle((end - 70, end - 70, end - 10, end - 10), outline=(205, 35, 40), width=14)
    return Image.composite(paper, Image.new("RGB", image.size), image)


def boxed(image):
    image = image.copy()
    ImageDraw.Draw(image).rectangle((3, 3, image.width - 4, image.height - 4), outline=0, width=3)
    return image


def on_nothing(image, colour):
    ink = Image.new("RGBA", image.size, colour)
    ink.putalpha(ImageOps.invert(image))
    return ink


def on_desk(sheet, colour=(150, 105, 65), margins=(60, 45, 70, 50)):
    """As a phone sees it: on a grainy ground, in uneven light and not quite from above."""
    photo = ImageOps.expand(sheet.convert("RGB"), margins, colour)
    (width, height), lean = photo.size, 0.5 * min(margins)
    quad = (-lean, -lean / 3, 0, height, width, height, width + lean, 0)
    photo = photo.transform(photo.size, Image.Transform.QUAD, quad, 2, fillcolor=colour)
    grain = np.random.default_rng(0).normal(0, 3, (height, width, 1))
    pixels = photo * np.linspace(1, 0.75, height)[:, None, None] + grain
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def rubbed(image, padding=0, stone=(16, 14, 22), roughness=6):
    """Gold on grainy stone, by default barely lighter than its padding, saved as a JPEG."""
    grain = np.random.default_rng(0).normal(0, roughness, (image.height, image.width, 1))
    pixels = (tinted(image, (225, 180, 105), stone) + grain).clip(0, 255).astype(np.uint8)
    ImageOps.expand(Image.fromarray(pixels), padding, (6, 6, 6)).save(file := io.BytesIO(), "JPEG")
    return Image.open(file)


FORMS = {
    "palette": lambda image: tinted(image).quantize(16),
    "one bit": lambda image: image.convert("1", dither=Image.Dither.NONE),
    "16 bits": lambda image: Image.fromarray(np.asarray(image) * np.uint16(200) + np.uint16(3000)),
    "dark on transparent": lambda image: on_nothing(image, "navy"),
    "white on transparent": lambda image: on_nothing(image, "white"),
    "sheet on transparent": lambda image: ImageOps.expand(tinted(image).convert("RGBA"), 40, 0),
    "inverted": ImageOps.invert,
    "rubbing": lambda image: tinted(image, (235, 190, 110), (25, 20, 50)),
    "rubbing on white": lambda image: ImageOps.expand(ImageOps.invert(image), 40, 255),
    "grainy rubbing": rubbed,
    "grainy rubbing on black": lambda image: rubbed(image, (10, 50)),
    "sheet on black": lambda image: ImageOps.expand(image, (0, 50), 0),
    "faint": lambda image: tinted(image, (160, 160, 160), (240, 240, 240)),
    "red ink": lambda image: tinted(image, (220, 40, 30), "white"),
    "unevenly lit": lit,
    "speckled": speckled,
    "red grid and seal": marked,
    "black cell": boxed,
    "off-centre": lambda image: ImageOps.expand(image, (700, 30, 90, 400), 255),
    "tight": lambda image: image.crop(ImageOps.invert(image).getbbox()),
    "large": lambda image: image.resize((1800, 1800)),
    "small": lambda image: image.resize((111, 111)),
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return {style: read(folder / style, clean(style)) for style in ("brush", "song")}


@pytest.mark.parametrize("style", ["brush", "song"])
def test_a_clean_scan_is_the_fonts_glyph_and_a_small_one_stays_small(expected, style):
    font = open_source(style).glyphs(TEXT).ink
    ratios = expected[style].sum((1, 2)) / font.sum((1, 2))
    assert ratios == pytest.approx(np.median(ratios), rel=0.06)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("style", "least"), [("brush", 0.9), ("song", 0.8)])
def test_each_form_gives_the_clean_glyph(tmp_path, expected, form, style, least):
    ink = read(tmp_path / "in", map(FORMS[form], clean(style)), ".tif")
    assert iou(ink, expected[style]).min() > least


@pytest.mark.parametrize("style", ["brush", "song"])
def test_a_slip_of_paper_is_taken_off_its_desk(tmp_path, expected, style):
    ink = read(tmp_path / "in", (on_desk(tinted(image)) for image in clean(style)))
    assert resemblance.likeness(ink, expected[style]).min() > 0.95


@pytest.mark.parametrize("style", ["brush", "song"])
@pytest.mark.parametrize(
    ("colour", "margins"),
    [((150, 105, 65), (0, 45, 0, 0)), ((90, 90, 95), (70, 0, 0, 80)), ("black", (150, 0, 150, 0))],
)
def test_a_desk_that_shows_on_some_sides_goes(tmp_path, expected, style, colour, margins):
    sheets = (ImageOps.expand(tinted(image), 30, (225, 205, 160)) for image in clean(style))
    photos = [ImageOps.expand(each, margins, colour) for each in sheets]
    leaning = (
        each.rotate(3, 2).crop((15, 15, each.width - 15, each.height - 15)) for each in photos
    )
    ink = read(tmp_path / "in", leaning)
    assert resemblance.likeness(ink, expected[style]).min() > 0.9


@pytest.mark.parametrize("style", ["kai", "song", "round", "brush"])
def test_the_box_of_a_tight_crop_is_no_desk(style):
    for image in map(
        FORMS["tight"], clean(style, "口日曰且回国囚因图圆四目田旦凹区匠凶同冈司句二三门闪")
    ):
        picture = tinted(image)
        assert without_background(picture, one_character=True) is picture


@pytest.mark.parametrize("style", ["kai", "song", "round", "brush"])
def test_a_rubbed_character_is_no_sheet_on_a_desk(style):
    for image in clean(style, "圃圈园围盲琅国圆墨疆鼎量"):
        for each in (image, image.filter(ImageFilter.MinFilter(7))):
            picture = rubbed(each, stone=(40, 34, 42), roughness=16)
            assert without_background(picture, one_character=True) is picture


@pytest.mark.parametrize("style", ["kai", "song", "round"])
def test_a_heavy_box_is_no_padded_sheet(style):
    for image in clean(style, "口回国囚因图圆四田"):
        picture = image.filter(ImageFilter.MinFilter(13)).convert("RGB")
        assert without_padding(picture) is picture


def test_a_clipped_rubbing_is_reported_though_it_is_padded(tmp_path):
    for char, image in zip("永州国", clean(text="永州国"), strict=True):
        rubbed(image.crop((0, 0, 296, 210)), (10, 50)).save(tmp_path / f"{char}.png")
    assert [note.kind for note in open_source(tmp_path).glyphs().notes] == ["clipped"] * 3


def test_a_far_rule_goes_from_a_clipped_character():
    picture = ImageOps.expand(clean()[0].crop((0, 0, 296, 220)), (150, 0, 0, 0), 255).convert("RGB")
    box = cut_out(picture).box
    ImageDraw.Draw(picture).line((12, 0, 12, 220), "black", 9)
    assert cut_out(picture).box == box


def test_a_dot_stays_though_the_frame_cuts_it():
    picture = Image.new("RGB", (256, 256), "white")
    draw = ImageDraw.Draw(picture)
    for stroke in ((30, 40, 225, 60), (118, 40, 138, 220), (30, 200, 225, 220), (115, 0, 141, 28)):
        draw.rectangle(stroke, "black")
    assert cut_out(picture).box[1] == 0


@pytest.mark.parametrize("suffix", [".JPG", ".webp", ".tiff", ".gif", ".BMP", ".png"])
def test_each_format_is_read_upright(tmp_path, expected, suffix):
    images, options = clean(), {}
    if suffix not in (".gif", ".BMP"):
        images = [image.transpose(Image.Transpose.ROTATE_90) for image in images]
        exif = Image.Exif()
        exif[0x0112] = 6
        options["exif"] = exif.tobytes()
    assert iou(read(tmp_path / "in", images, suffix, **options), expected["brush"]).min() > 0.9


def test_a_phones_heic_is_read_upright(expected):
    """It is `brush`'s 永, stored on its side. The decoder that we use cannot write one."""
    glyphs = open_source(Path(__file__).with_name("turned.heic")).glyphs()
    assert resemblance.likeness(glyphs.ink, expected["brush"][:1]) > 0.99


def test_images_of_many_sizes_share_their_framing(tmp_path, expected):
    images = [each.resize((150 + 130 * n,) * 2) for n, each in enumerate(clean())]
    assert iou(read(tmp_path / "in", images), expected["brush"]).min() > 0.9


@pytest.mark.parametrize("style", ["kai", "song", "round", "brush"])
def test_cleaning_keeps_every_dot_and_stroke(tmp_path, style):
    text = "一丶二川八小心主犬冰点鼠雨旦刁门"
    for number, image in enumerate(clean(style, text)):
        for crop in (image, FORMS["tight"](image)):
            crop.save(tmp_path / "one.png")
            (ink,) = open_source(tmp_path / "one.png").glyphs().ink
            boxes = [Image.fromarray(ink), ImageOps.invert(image)]
            boxes = [each.crop(each.point(lambda v: v >= 128).getbbox()) for each in boxes]
            a, b = (np.asarray(ImageOps.pad(each, (240, 240)).reduce(20), float) for each in boxes)
            assert np.abs(a - b).max() < 90, text[number]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        *((name, "永") for name in ("永.png", "永_2.png", "永 (3).JPG", "永2.png", "a/永/1.png")),
        *((name, "永") for name in ("U+6C38.png", "uni6c38_2.png", "u6C38.png", "和/永.png")),
        ("U+20000.png", "𠀀"),
        *((name, "") for name in ("0001.png", "4096.png", "6C38.png", "u0001.png", "1.png")),
        *(
            (name, "")
            for name in ("永和.png", "a.png", "U+D800.png", "U+FFFFFF.png", "IMG_4E00.jpg")
        ),
    ],
)
def test_labels_in_names(name, label):
    assert label_in_name(PurePath(name)) == label


@pytest.mark.parametrize(
    "table",
    [
        "\ufefffilename,character\r\nsub/Scan.PNG,永\r\n",
        "filename;character\r\nsub\\scan.png;永\r\n;\r\n",
        "Character\tnote\tFilename\n永\ufe00\tgood\tScan.PNG",
        'My glyphs,\n\n"filename","character"\n ./sub/Scan , 永\n',
    ],
)
def test_labels_as_a_spreadsheet_saves_them(tmp_path, table):
    (tmp_path / "sub").mkdir()
    clean()[0].save(tmp_path / "sub/Scan.PNG")
    (tmp_path / "labels.csv").write_bytes(table.encode())
    glyphs = open_source(tmp_path).glyphs()
    assert (glyphs.labels, glyphs.notes) == (["永"], [])


@pytest.mark.parametrize(
    ("table", "message"),
    [(b"a.png,x\n", "needs a header"), (bytes(range(255, 0, -3)), "is not text")],
)
def test_a_table_that_cannot_be_read_is_named(tmp_path, table, message):
    clean()[0].save(tmp_path / "a.png")
    (tmp_path / "labels.csv").write_bytes(table)
    with pytest.raises(ChiroganError, match=f"labels.csv: .*{message}"):
        open_source(tmp_path)


def giant_png(side):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT")


def test_a_real_folder_loses_nothing_and_reports_all_that_is_wrong(tmp_path):
    folder, out = tmp_path / "我的字", tmp_path / "out"
    images = dict(zip("永和九鹰年", clean("kai", "永和九鹰年"), strict=True))
    (folder / "和").mkdir(parents=True)
    names = "永.png", "永.JPG", "和/1.webp", "=0001.png", "sheet.png", "国.png", "twice.png"
    for name, char in zip(names, "永永和九九鹰九", strict=True):
        images[char].save(folder / name)
    images["年"].crop((0, 0, 200, 296)).save(folder / "cut.png")
    lit(Image.new("L", (90, 90), 255)).save(folder / "empty.jpg")
    for name in (".DS_Store", "._永.png", "Thumbs.db", "notes.doc", "text.png"):
        (folder / name).write_text("no image")
    (folder / "half.png").write_bytes((folder / "永.png").read_bytes()[:900])
    (folder / "vast.png").write_bytes(giant_png(10_000))
    (folder / "vaster.png").write_bytes(giant_png(50_000))
    table = "filename,character\nlost.png,永\nsheet.png,九九\ntwice.png,九\ntwice.png,力\n"
    (folder / "labels.csv").write_text(table, "utf-8")

    main(["glyphs", str(folder), "--out", str(out)])
    lines = (out / "report.txt").read_text("utf-8").splitlines()[1:]
    assert [tuple(line.split(": ")[:2]) for line in lines] == [
        *(("bad label", f"labels.csv, line {line}") for line in (2, 3, 5)),
        ("blank", "empty.jpg"),
        ("clipped", "cut.png"),
        ("doubted", "国.png"),
        ("skipped", "notes.doc"),
        *(("unreadable", name) for name in ("half.png", "text.png", "vast.png", "vaster.png")),
    ]
    assert "like 鹰 than 国" in lines[5] and all("85 million" in line for line in lines[-2:])
    assert "\n'=0001.png,\n" in (out / "labels.csv").read_text("utf-8")

    first, again = (open_source(each).glyphs() for each in (folder, out))
    assert not again.notes
    assert dict(zip(again.files, again.labels, strict=True)) == {
        **dict.fromkeys(["=0001.png", "cut.png", "sheet~2.png", "twice.png"], ""),
        **{"国.png": "国", "永.png": "永", "永~2.png": "永", "和/1.png": "和"},
    }
    assert sorted(map(bytes, first.ink)) == sorted(map(bytes, again.ink))
    picked = open_source(folder).glyphs("和永和八")
    assert (picked.chars, picked.missing) == ("和永", "八")
    np.testing.assert_array_equal(picked.ink, first.ink[[first.chars.index(c) for c in "和永"]])


def test_one_unlabelled_photo_is_translated(tmp_path):
    lit(clean()[0]).save(tmp_path / "photo.jpg")
    main(["translate", str(tmp_path / "photo.jpg"), "--style=round", f"--out={tmp_path}/a.png"])
    made = 255 - np.asarray(Image.open(tmp_path / "a.png"))[None]
    assert iou(made, open_source("round").glyphs("永").ink) > 0.5


def test_parts_are_the_whole_in_bounded_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("chirogan.scans.source.PART", 2)
    glyphs = open_source("song").glyphs("永和九年岁")
    for number, ink in enumerate(glyphs.ink):
        Image.fromarray(255 - ink).save(
            tmp_path / f"{'aAbcd'[number]}.{'png' if number else 'gif'}"
        )
    (tmp_path / "notes.txt").touch()
    parts = list(open_source(tmp_path).parts())
    assert list(map(len, parts)) == [2, 2, 1]
    written = write_folder(parts, tmp_path / "out")
    assert written.summary() == "5 glyphs, 5 unlabelled, 1 skipped"
    assert len(open_source(tmp_path / "out").glyphs()) == 5
