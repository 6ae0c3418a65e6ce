"""The wheel, built from the source archive and used outside the checkout."""

import os
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]


def test_the_wheel_trains_and_translates(tmp_path):
    def run(*command, **options):
        subprocess.run(command, check=True, cwd=tmp_path, **options)

    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 40e6
    names = set(zipfile.ZipFile(wheel).namelist())
    assert {name.split("/")[0].split("-")[0] for name in names} == {"chirogan"}
    folders = ("chirogan", "callbacks", "configs", "datamodules", "lightning_modules")
    sources = (path.relative_to(ROOT) for f in folders for path in (ROOT / f).rglob("*.py"))
    expected = {"chirogan/" + path.as_posix().removeprefix("chirogan/") for path in sources}
    expected |= {"chirogan/studio/page/index.html", "chirogan/data/strokes/ARPHICPL.TXT"}
    assert names >= expected | {"chirogan/data/fonts/OFL.txt", "chirogan/py.typed"}

    # A new environment that borrows our dependencies, but not our editable install.
    venv.create(tmp_path / "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/chirogan"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", wheel)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(
        python,
        "-c",
        f"import chirogan; assert chirogan.__file__.startswith('{packages}')",
        env=clean,
    )
    run(command, "train", "smoke", f"data.cache_dir={tmp_path / 'cache'}", env=clean)
    translate = command, "translate", "--style=brush", "--text=永和"
    run(*translate, "--model=runs/smoke", "--out=trained.png", env=clean)
    run(*translate, "--out=packaged.png", env=clean)
    run(command, "font", "--style=brush", "--text=永和", "--out=a.woff2", env=clean)
    run(command, "strokes", "compose", "--text=永", "--out=strokes.png", env=clean)
    assert Image.open(tmp_path / "trained.png").size == (128, 64)
    assert Image.open(tmp_path / "packaged.png").size == (256, 128)
