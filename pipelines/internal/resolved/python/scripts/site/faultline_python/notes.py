"""Writes the notes that read.go reads, and keeps nightly wheels."""

import json
import os
import re
import subprocess
import time
from typing import Any, Dict, Iterable, List, NamedTuple, Optional

from . import MANAGERS, step_variables, variable


class Distribution(NamedTuple):
    name: str
    version: str
    requires: List[str]
    locations: List[str]  # the indexes and find-links that were asked for it
    local: bool  # it is from a folder, a repository or a URL
    direct_url: Optional[Dict[str, Any]] = None  # as in direct_url.json, if the stand-in for git has not seen it


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def folder() -> str:
    """Makes the folder of this step's notes, and returns it."""
    path = os.path.join(variable("SEEN"), "python")
    os.makedirs(path, exist_ok=True)
    return path


def write(wanted: Iterable[str], distributions: Iterable[Distribution]) -> None:
    entries = [
        {
            "name": d.name,
            "version": d.version,
            "requires": [without_url(line) for line in d.requires],
            "from": [public_location(place) for place in d.locations if not place.startswith(variable("KEPT"))],
            "local": d.local,
            "repository": repository(d.direct_url or {}),
        }
        for d in distributions
    ]
    with open(os.path.join(folder(), "{:.6f}-{}.json".format(time.time(), os.getpid())), "w") as file:
        json.dump({"wanted": [without_url(line) for line in wanted], "distributions": entries}, file)


def repository(direct_url: Dict[str, Any]) -> Optional[Dict[str, str]]:
    vcs = direct_url.get("vcs_info", {})
    if vcs.get("vcs") != "git":
        return None
    url = direct_url["url"]
    ssh_user = re.match(r"ssh://([^/:@]*)[^/]*@", url)
    url = re.sub(r"(?<=://)[^/]*@", ssh_user.group(1) + "@" if ssh_user else "", re.sub(r"[?#].*", "", url))
    return {"url": url, "commit": vcs.get("commit_id", ""), "asked": vcs.get("requested_revision", "HEAD")}


def without_url(requirement: str) -> str:
    """Drops the URL of `name @ URL`, which may have a password."""
    return re.sub(r"@\s*\S+", "", requirement)


def public_location(location: str) -> str:
    if "://" not in location:
        return os.path.abspath(re.sub("^file:", "", location))
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", location)


def is_nightly(version: str) -> bool:
    """Tells a build that its index may soon drop from a release, or from a release's variant such as +cu121."""
    public, _, local = version.lower().partition("+")
    return bool(re.search(r"a|b|rc|dev", public) or re.search(r"nightly|dev|git|20\d{6}|(^|\.)g?[0-9a-f]{7,}", local))


def kept_folder(name: str, version: str) -> str:
    return os.path.join(variable("KEPT"), "python", canonical(name), version)


def keep(wheel: str, name: str, version: str) -> None:
    path = os.path.join(os.path.relpath(kept_folder(name, version), variable("KEPT")), os.path.basename(wheel))
    variables = dict(os.environ, **step_variables())
    command = ["/bin/sh", os.path.join(MANAGERS, "keep.sh"), wheel, path]
    subprocess.call(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
