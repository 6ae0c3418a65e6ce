"""Text files as Chinese editors and spreadsheets save them."""

from pathlib import Path

from chirogan.errors import SourceError

ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5"]


def read_text(path: Path) -> str:
    import charset_normalizer  # a GPU image may lack it, and training on fonts does not need it

    # A list of characters is no prose, so no reading is refused for being untidy.
    readings = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1)
    if not readings:
        raise SourceError(f"{path}: is not text in UTF-8, UTF-16, GBK or Big5")
    if len(readings) > 1 and not readings[0] < readings[1]:
        raise SourceError(f"{path}: is too short to tell its encoding; save it as UTF-8")
    return str(readings[0])
