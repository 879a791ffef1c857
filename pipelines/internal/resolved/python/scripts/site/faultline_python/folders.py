"""Notes the distributions in a folder, for the installers that cannot be asked."""

import contextlib
import glob
import json
import os
import re
from typing import Any, Dict, Iterable, List, Optional

from . import holds, noted_marker, notes


def metadata_folders(folder: str) -> List[str]:
    return [os.path.dirname(path) for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "METADATA")))]


def text_of(*path: str) -> str:
    """Returns a file's text, or "" if there is none."""
    with contextlib.suppress(OSError), open(os.path.join(*path), encoding="utf-8", errors="replace") as file:
        return file.read()
    return ""


def fields(text: str, name: str) -> List[str]:
    return re.findall(r"(?mi)^{}: *(.*\S)".format(name), text.partition("\n\n")[0])


def read(info: str, locations: List[str]) -> notes.Distribution:
    metadata = text_of(info, "METADATA")
    name = "".join(fields(metadata, "Name")[:1])
    version = "".join(fields(metadata, "Version")[:1])
    local = os.path.exists(os.path.join(info, "direct_url.json"))
    return notes.Distribution(name, version, fields(metadata, "Requires-Dist"), locations, local, fetched_by_uv(info))


def fetched_by_uv(info: str) -> Optional[Dict[str, Any]]:
    """Returns a distribution's direct_url.json. Only that says which commit uv has taken from its cache."""
    with contextlib.suppress(ValueError):
        return json.loads(text_of(info, "direct_url.json")) if is_by_uv(info) else None
    return None


def is_by_uv(info: str) -> bool:
    return text_of(info, "INSTALLER").strip() == "uv"


def mark_noted(folder: str) -> None:
    notes.folder()
    open(noted_marker(folder), "w").close()


def note(infos: Iterable[str], wanted: List[str], locations: List[str], lock: str = "") -> None:
    """Notes some distributions. A project's lock file knows the index of each, and what the project asks for."""
    from . import uv_lock

    held = holds.load()
    locked = uv_lock.read(lock)
    found = {info: read(info, locations) for info in infos}
    distributions = [d._replace(locations=locked.indexes.get(notes.canonical(d.name), locations)) for d in found.values()]
    notes.write(wanted + locked.wanted, [holds.as_built(d, held) for d in distributions])
    for info, distribution in found.items():
        if is_by_uv(info) and not distribution.local and notes.is_nightly(distribution.version):
            from . import repack

            repack.keep(info, distribution)


def note_unseen(folder: str) -> None:
    mark_noted(folder)
    infos = [info for info in metadata_folders(folder) if is_by_uv(info)]
    if infos:
        from . import uv_command, uv_locations

        # The stand-in, if there was one, has said what its uv was told.
        told = os.environ.get(uv_locations.TOLD)
        locations = told.split("\n") if told else uv_locations.of(uv_command.Command("uv", []))
        project = os.path.normpath(os.path.join(folder, "../../../.."))
        note(infos, [], locations, os.path.join(project, "uv.lock"))
