"""Makes a wheel again from what uv has installed, since uv does not keep the file."""

import csv
import os
import re
import tempfile
import zipfile
from typing import Dict

from . import folders, notes

ADDED_BY_UV = ("INSTALLER", "REQUESTED", "RECORD", "uv_cache.json", "uv_build.json")


def keep(info: str, distribution: notes.Distribution) -> None:
    stem = os.path.basename(info)[: -len(".dist-info")]
    tags = [tag.split("-") for tag in folders.fields(folders.text_of(info, "WHEEL"), "Tag")]
    name = "-".join([stem] + [".".join(sorted(set(parts))) for parts in zip(*tags)]) + ".whl"
    with tempfile.TemporaryDirectory() as scratch:
        wheel = os.path.join(scratch, name)
        if not os.path.exists(os.path.join(notes.kept_folder(distribution.name, distribution.version), name)):
            files = wheel_files(info, stem)
            record = stem + ".dist-info/RECORD"
            with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                for place, path in files.items():
                    archive.write(path, place)
                archive.writestr(record, "".join('"{}",,\n'.format(place) for place in [*files, record]))
        notes.keep(wheel, distribution.name, distribution.version)


def wheel_files(info: str, stem: str) -> Dict[str, str]:
    """Returns the installed files, by their place in the wheel."""
    entry_points = re.findall(r"(?m)^(\S+?) *=", folders.text_of(info, "entry_points.txt"))
    files = {}
    for installed, *_ in csv.reader(folders.text_of(info, "RECORD").splitlines()):
        folder, name = os.path.split(re.sub(r"^(\.\./)+", "", installed))
        is_generated = name in {"bin": entry_points, os.path.basename(info): ADDED_BY_UV}.get(folder, ())
        if is_generated or folder.endswith("__pycache__"):
            continue
        place = installed
        if folder == "bin":
            place = os.path.join(stem + ".data", "scripts", name)
        elif installed.startswith("../"):
            place = os.path.join(stem + ".data", "data", folder, name)
        files[place] = os.path.join(os.path.dirname(info), installed)
    return files
