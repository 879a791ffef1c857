"""Reads the holds that hold.go writes."""

import json
import os
import pathlib
from typing import Dict, List, NamedTuple

from . import notes, variable


class Hold(NamedTuple):
    name: str
    versions: List[str]
    specifier: str
    mode: str  # prefer, require or override
    source: str  # the folder of a commit to build it from, in FAULTLINE_PRIVATE

    def constraint(self) -> str:
        if not self.source:
            return self.name + self.specifier
        folder = pathlib.Path(variable("PRIVATE"), self.source)
        # Without a .git, setuptools-scm and its like take the version from the file that a source distribution has.
        info = folder / "PKG-INFO"
        if not info.exists():
            info.write_text("Metadata-Version: 2.1\nName: {}\nVersion: {}\n".format(self.name, self.versions[0]))
        return "{} @ {}".format(self.name, folder.as_uri())

    def kept_folders(self) -> List[str]:
        folders = [notes.kept_folder(self.name, version) for version in self.versions]
        return [folder for folder in folders if os.path.isdir(folder) and not self.source]


def load() -> Dict[str, Hold]:
    path = os.path.join(variable("HOLD"), "python", "holds.json")
    if not variable("HOLD") or not os.path.exists(path):
        return {}
    with open(path) as file:
        held = [Hold(name=name, **fields) for name, fields in json.load(file).items()]
    # A commit's files come only with the step that installs it.
    return {hold.name: hold for hold in held if not hold.source or pathlib.Path(variable("PRIVATE"), hold.source).is_dir()}


def has_repositories() -> bool:
    """Tells whether a git repository is held."""
    return bool(variable("HOLD")) and os.path.isdir(os.path.join(variable("HOLD"), "clones"))


def users_files(name: str) -> List[str]:
    """Returns the files in a variable such as PIP_CONSTRAINT, without the one that enter.sh has added."""
    return [path for path in os.environ.get(name, "").split() if not path.endswith("/hold/python/constraints.txt")]


def as_built(distribution: notes.Distribution, holds: Dict[str, Hold]) -> notes.Distribution:
    """Makes a commit that was built in a release's place count as that release."""
    hold = holds.get(notes.canonical(distribution.name))
    if hold and hold.source and distribution.local:
        return distribution._replace(version=hold.versions[0], local=False)
    return distribution
