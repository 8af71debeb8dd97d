"""The layers of docs/architecture.md, read from the includes and from the compiled objects."""

import graphlib
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from support.programs import BUILD, ROOT

pytestmark = pytest.mark.plain

ENGINE = tuple(
    f"model/{name}/" for name in "base clock signal features estimate control engine".split()
)
FREE_OF_THE_LOOP = ("model/", "drivers/", "proto/", "daemon/lib/")
# The first that a file's path begins with decides.
MAY_USE = {
    **dict.fromkeys(ENGINE, ENGINE),
    "model/": ("model/",),
    "drivers/": ("drivers/",),
    "proto/": ("proto/", "model/"),
    "daemon/lib/": FREE_OF_THE_LOOP,
    "daemon/": (*FREE_OF_THE_LOOP, "daemon/"),
    "tools/": (*FREE_OF_THE_LOOP, "tools/"),
}
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for top in ("model", "drivers", "proto", "daemon", "tools")
    for path in (ROOT / top).rglob("*.[ch]")
}


def included_by(name):
    for header in re.findall(r'(?m)^#include "(.*)"', SOURCES[name]):
        beside = str(Path(name).parent / header)
        yield from SOURCES.keys() & {header, beside}


@pytest.fixture(scope="module")
def symbols():
    """For each compiled source, the names that it defines and those that it needs."""
    source_of = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path = (BUILD / entry["file"]).resolve()
        if path.is_relative_to(ROOT) and str(path.relative_to(ROOT)) in SOURCES:
            source_of[entry["output"]] = str(path.relative_to(ROOT))
    # The embedded engine compiles the lower layers again, with a JSON reader of its own.
    built = [
        name
        for name, source in source_of.items()
        if (BUILD / name).exists() and not source.startswith("tools/engine/json/")
    ]
    listing = subprocess.check_output(["nm", "-AgP", *built], cwd=BUILD, text=True)
    defined, needed = defaultdict(set), defaultdict(set)
    for name, symbol, kind in re.findall(r"(?m)^(\S+): (\S+) (\w)", listing):
        (needed if kind in "Uw" else defined)[source_of[name]].add(symbol)
    return defined, needed


@pytest.fixture(scope="module")
def calls(symbols):
    defined, needed = symbols
    homes = defaultdict(set)
    for name, own in defined.items():
        for symbol in own:
            homes[symbol].add(name)
    # A name that several programs each define says nothing about which is meant.
    home = {symbol: min(names) for symbol, names in homes.items() if len(names) == 1}
    graph = {name: {home[s] for s in needed[name] if s in home} for name in SOURCES}
    assert "model/engine/engine.c" in graph["daemon/lib/session/session.c"]
    return graph


@pytest.fixture(scope="module")
def uses(calls):
    graph = {name: {*included_by(name), *calls[name]} for name in SOURCES}
    assert "daemon/station/station.h" in graph["daemon/station/station.c"]
    return graph


def circles_in(graph):
    graph, circles = {node: others - {node} for node, others in graph.items()}, []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return circles
        except graphlib.CycleError as error:
            circle = error.args[1]
            circles.append(" <- ".join(circle))
            graph[circle[1]].discard(circle[0])


def test_each_layer_uses_only_those_below_it(uses):
    def allowed(name):
        return next(lower for layer, lower in MAY_USE.items() if name.startswith(layer))

    wrong = [(n, used) for n in uses for used in uses[n] if not used.startswith(allowed(n))]
    assert wrong == []


def test_no_folders_use_each_other(uses):
    folders = defaultdict(set)
    for name, used in uses.items():
        folders[str(Path(name).parent)] |= {str(Path(other).parent) for other in used}
    assert circles_in(folders) == []


def test_no_files_call_each_other_in_a_circle(calls):
    assert not (circles := circles_in(calls)), "\n".join(circles)


@pytest.mark.parametrize(
    ("prefix", "only_in"),
    [
        ("uv_", r"daemon/(?!lib/)"),
        ("nn_", r"daemon/gateway/|tools/affectctl/"),
        ("lws_", r"daemon/gateway/web/"),
        ("sp_", r"daemon/lib/ports/"),
    ],
)
def test_each_library_keeps_to_its_place(symbols, prefix, only_in):
    users = [name for name, own in symbols[1].items() if any(s.startswith(prefix) for s in own)]
    assert users and [name for name in users if not re.match(only_in, name)] == []


def test_only_the_store_has_sql(symbols):
    statement = r'"[^"\n]*\b(SELECT|INSERT|UPDATE|DELETE FROM|PRAGMA|CREATE|WHERE|BEGIN|COMMIT)\b'
    takes_sql = (
        r"sqlite3_(exec|prepare)|database_(query|row|column|run|script|select)$|batch_(add|begin)"
    )
    users = {name for name, text in SOURCES.items() if re.search(statement, text)}
    users |= {name for name, own in symbols[1].items() if any(re.match(takes_sql, s) for s in own)}
    assert users and [name for name in users if not name.startswith("daemon/lib/store/")] == []


def test_the_product_knows_nothing_of_the_tests():
    assert [name for name, text in SOURCES.items() if re.search(r"\btests/|SOURCE_DIR", text)] == []
