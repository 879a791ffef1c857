"""A pytest plugin that runs only the tests which a probe asks for. Its syntax is that of Python 3.6."""

import json
import os
import re
from typing import Any, Dict, Iterator, List, Set

import pytest

NO_TESTS_COLLECTED = 5


def pytest_configure(config: Any) -> None:
    folder = os.environ.get("FAULTLINE_NARROW")
    # A pytest that a test starts is part of that test.
    if not folder or "PYTEST_CURRENT_TEST" in os.environ:
        return
    with open(os.path.join(folder, "pytest", "names.json"), encoding="utf-8") as names:
        config.pluginmanager.register(Narrowing(json.load(names)))


def dotted(path: str) -> str:
    """Spells a path or a node ID as a JUnit report does, with a dot at each end."""
    path = re.sub(r"@[^./]*$", "", path)  # xdist adds "@group" to tests that stay together
    path = re.sub(r"\.py(?=::|$)", "", path)
    parts = re.split(r"::|[/.]", " ".join(path.split()))
    return "." + ".".join(part for part in parts if part) + "."


def parameters(item: Any) -> str:
    """Returns them as record.TestID does, which drops a mark that Spark RAPIDS adds in some runs."""
    _, bracket, rest = item.nodeid.partition("[")
    return " ".join((bracket + rest).split()).replace(", INJECT_OOM", "")


def matching(name: Dict[str, str], functions: Dict[str, List[Any]]) -> List[Any]:
    """Returns the items that a name may stand for."""
    wanted = dotted(name["path"])
    # A name may be of a module or a class. It may also start at another folder than pytest's root, or at none.
    items = [item for path, items in functions.items() if wanted in path or wanted.endswith(path) for item in items]
    if not name["parameters"]:
        return items
    same = [item for item in items if parameters(item) == name["parameters"]]
    return same or [item for item in items if re.match(name["pattern"], parameters(item))] or items


class Narrowing:
    """Deselects the other tests, and keeps that from failing the run."""

    def __init__(self, names: List[Dict[str, str]]) -> None:
        self.names = names

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, config: Any, items: List[Any]) -> Iterator[None]:
        yield  # the user's -k and -m go first
        functions: Dict[str, List[Any]] = {}
        for item in items:
            path = item.nodeid.partition("[")[0]
            functions.setdefault(dotted(path), []).append(item)
        kept: Set[int] = {id(item) for name in self.names for item in matching(name, functions)}
        if not kept and "CTEST_INTERACTIVE_DEBUG_MODE" in os.environ:
            return  # the name may be that of the CTest test which runs this pytest
        config.hook.pytest_deselected(items=[item for item in items if id(item) not in kept])
        items[:] = [item for item in items if id(item) in kept]

    def pytest_sessionstart(self, session: Any) -> None:
        # A few tests cannot reach the coverage that the whole suite must.
        coverage = session.config.pluginmanager.get_plugin("_cov")
        if coverage is not None:
            coverage.options.cov_fail_under = 0

    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Names the tests that passed, since a log is the only proof that they ran if there is no report."""
        stats = terminalreporter.stats
        if terminalreporter.verbosity > 0 or terminalreporter.hasopt("p"):
            return  # pytest names them itself
        broken = {report.nodeid for report in stats.get("error", [])}
        for report in stats.get("passed", []):
            if report.nodeid not in broken:
                terminalreporter.write_line("PASSED " + terminalreporter.config.cwd_relative_nodeid(report.nodeid))
