"""Imports run one way, those inside functions and those only for type checkers too."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "chirogan"
EXPERIMENTAL = {
    "callbacks",
    "configs",
    "datamodules",
    "experiments",
    "lightning_modules",
    "training",
}


def imports(depth):
    """For each module, cut to `depth` names, those of ours and the libraries that it imports."""
    files = {
        path.relative_to(PACKAGE.parent).with_suffix("").parts: path
        for path in PACKAGE.rglob("*.py", recurse_symlinks=True)
    }
    graph = defaultdict(set)
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = (*(getattr(node, "module", None) or alias.name).split("."),)
                    known = (*name, alias.name), (*name, alias.name, "__init__"), name
                    known += ((*name, "__init__"),)
                    found = next((each for each in known if each in files), name[:1])
                    if module[:depth] != found[:depth] and found != ("chirogan", "__init__"):
                        graph[module[:depth]].add(found[:depth])
    return graph


@pytest.mark.parametrize("depth", [2, 9], ids=["folders", "files"])
def test_imports_form_no_circle(depth):
    graph = imports(depth)
    TopologicalSorter(graph).prepare()
    graph[("chirogan", "errors")].add(("chirogan", "model"))
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


def test_the_library_imports_nothing_that_only_experiments_need():
    graph, banned = imports(2), {*EXPERIMENTAL, "lightning", "wandb"}
    users = {module[1] for module, used in graph.items() if banned & {each[-1] for each in used}}
    assert users - EXPERIMENTAL == {"cli"}
