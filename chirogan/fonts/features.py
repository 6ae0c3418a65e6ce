"""A new font's OpenType features, in the syntax of Adobe's feature files."""

from collections.abc import Mapping, Sequence

from chirogan.outlines.shapes import DESCENT
from chirogan.signs.deriving import VERTICAL

FORMS = 3  # of a character that has alternates
REACH = 6  # glyphs without alternates, across which the rotation goes on
SCRIPTS = ("DFLT", "hani", "latn")


def feature_file(names: Mapping[str, Sequence[str]]) -> str:
    """`names` has the glyphs of each character: one, or FORMS."""
    baselines = ", ".join(f"{s} {'romn' if s == 'latn' else 'ideo'} {DESCENT} 0" for s in SCRIPTS)
    upright = ", ".join(f"{s} {'romn' if s == 'latn' else 'ideo'} 0 {-DESCENT}" for s in SCRIPTS)
    return "\n".join(
        [
            *(f"languagesystem {script} dflt;" for script in SCRIPTS),
            "table BASE {",
            f"HorizAxis.BaseTagList ideo romn; HorizAxis.BaseScriptList {baselines};",
            f"VertAxis.BaseTagList ideo romn; VertAxis.BaseScriptList {upright};",
            "} BASE;",
            *_vertical(names),
            *_rotation(names),
            "",
        ]
    )


def _vertical(names: Mapping[str, Sequence[str]]) -> list[str]:
    rules = [
        f"    sub [{' '.join(names[char])}] by {names[form][0]};"
        for char, form in VERTICAL.items()
        if char in names and form in names
    ]
    return ["feature vert {", *rules, "} vert;"] if rules else []


def _rotation(names: Mapping[str, Sequence[str]]) -> list[str]:
    """Each character that has alternates takes the form after that of the last such character."""
    if not (rotating := [each for each in names.values() if len(each) > 1]):
        return []
    lines = [f"@plain = [.notdef {' '.join(n[0] for n in names.values() if len(n) == 1)}];"]
    lines += [f"@form{n} = [{' '.join(each[n] for each in rotating)}];" for n in range(FORMS)]
    later = range(1, FORMS)
    lines += [f"lookup form{n} {{ sub @form0 by @form{n}; }} form{n};" for n in later]
    rules = [
        f"    sub @form{n - 1} {'@plain ' * gap}@form0' lookup form{n};"
        for gap in range(REACH + 1)
        for n in later
    ]
    return [*lines, "feature calt {", *rules, "} calt;"]
