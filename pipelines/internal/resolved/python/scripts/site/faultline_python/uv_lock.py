"""Reads uv.lock. uv always lays it out in one way, so that needs no TOML parser, which Python lacks before 3.11."""

import os
import re
from typing import Dict, List, NamedTuple

from . import folders, variable


class Lock(NamedTuple):
    indexes: Dict[str, List[str]]  # by package
    wanted: List[str]  # what the project and its members require, in any group


def read(path: str) -> Lock:
    lock = Lock({}, [])
    for package in folders.text_of(path).split("\n[[package]]\n")[1:]:
        name = package.split('"')[1]
        registry = re.search(r'(?m)^source = { registry = "([^"]*)"', package)
        if not registry:
            dependencies = package.partition("[package.metadata")[0]
            for needed, extras in re.findall(r'{ name = "([^"]*)"(?:.*?extra = (\[.*?\]))?', dependencies):
                lock.wanted.append(needed + extras.replace('"', ""))
            continue
        index = registry.group(1)
        if "://" not in index:
            index = os.path.normpath(os.path.join(os.path.dirname(path), index))
        if not index.startswith(variable("KEPT")):
            lock.indexes[name] = [index]
    return lock
