"""A config as YAML, with each key explained in the words that follow it in the schema."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import yaml

from chirogan.configs.schema import FIXED, STAGES, Config


def explained(config: Config) -> str:
    """A file that gives `config` back. It leaves out the sections that the run does not use."""
    unused = {name for name in STAGES if name not in config.stages}
    unused = {name for name in (*unused, "direct") if vars(config)[name] == vars(Config())[name]}
    return "\n".join(["extends: null", *_lines(config, {*FIXED, *unused}), ""])


def _lines(section: Any, hidden: set[str], prefix: str = "") -> Iterator[str]:
    indent = "  " * prefix.count(".")
    for name, value in vars(section).items():
        if prefix + name in hidden:
            continue
        if is_dataclass(value):
            yield f"\n{indent}{name}:"
            yield from _lines(value, hidden, f"{prefix}{name}.")
            continue
        words = next(_docs(each)[name] for each in type(section).__mro__ if name in _docs(each))
        yield from (f"{indent}# {line}" for line in textwrap.wrap(words, 98 - len(indent)))
        flow = None if isinstance(value, list | dict) else False
        text = yaml.safe_dump(
            {name: value}, default_flow_style=flow, allow_unicode=True, sort_keys=False
        )
        yield textwrap.indent(text.rstrip(), indent)


@cache
def _docs(section: type) -> dict[str, str]:
    body = ast.parse(inspect.getsource(section)).body[0]
    assert isinstance(body, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in pairwise(body.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
