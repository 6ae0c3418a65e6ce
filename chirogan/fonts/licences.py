"""The notices that a font must carry, and what its report says about them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from chirogan.glyphs.glyphset import Notice

COPYRIGHT, LICENCE, LICENCE_URL = 0, 13, 14  # IDs in the name table
OFL = "the SIL Open Font License"
SHOWN = 200  # characters of another licence


def merged(notices: Iterable[Notice]) -> dict[int, str]:
    """By name ID. A paragraph stands once, since a source may be a font of ours with several."""
    texts = dict.fromkeys((COPYRIGHT, LICENCE, LICENCE_URL), "")
    for notice in notices:
        for number, theirs in zip(texts, notice[1:], strict=True):
            for paragraph in theirs.split("\n\n"):
                if paragraph.strip() not in texts[number]:
                    texts[number] = f"{texts[number]}\n\n{paragraph}".strip()
    return {number: text for number, text in texts.items() if text}


def explained(uses: Mapping[Notice, Sequence[str]], *, written: bool, learned: bool) -> list[str]:
    """A sentence for each font that had a part in this one.

    `learned` says that the style comes from a source of which nothing else is known.
    """
    lines = []
    for notice, reasons in uses.items():
        why = " and ".join(reasons)
        terms = " ".join(notice.licence.split() or notice.url.split())
        if re.search(r"Open Font Licen[cs]e|\bOFL\b", terms):
            lines.append(
                f"It falls under {OFL} of {notice.name}, because {why}. You may use it for "
                "anything and give it away under that licence, but you may not sell it by itself."
            )
        elif terms:
            terms = terms[:SHOWN] + "…" * (len(terms) > SHOWN)
            lines.append(f"It falls under the licence of {notice.name}, because {why}: {terms}")
        else:
            lines.append(
                f"It needs the consent of whoever owns {notice.name}, because {why}. "
                "That font states no licence."
            )
    if written:
        lines.append("The written glyphs and their components belong to whoever wrote them.")
    elif learned:
        lines.append("The terms of whatever the style was learned from may bind it too.")
    return lines
