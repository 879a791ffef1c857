"""Sees and holds what pip and uv install. It runs in the user's Python, from 3.6 on, and needs no other package."""

import os

SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
MANAGERS = os.path.dirname(os.path.dirname(SITE))

# tox drops every variable but those of its installers, so one of each kind carries ours.
CARRIERS = ("PIP_FAULTLINE", "UV_FAULTLINE")
CARRIED = ("MANAGERS", "SEEN", "HOLD", "KEPT", "PRIVATE", "REFRESH")


def variable(name: str) -> str:
    """Returns one of the step's FAULTLINE_ variables, or ""."""
    packed = os.environ.get(CARRIERS[0]) or os.environ.get(CARRIERS[1], "")
    return os.environ.get("FAULTLINE_" + name) or dict(zip(CARRIED, packed.split("\n"))).get(name, "")


def step_variables() -> "dict[str, str]":
    """Returns the variables that Faultline's scripts need, also below tox."""
    return {"FAULTLINE_" + name: variable(name) for name in CARRIED}


def stand_in_folder(name: str) -> str:
    """Returns a folder for this step's stand-ins. enter.sh puts the one named uv on PATH."""
    return os.path.join(variable("PRIVATE"), "python-stand-ins", os.path.basename(variable("SEEN")), name)


def noted_marker(folder: str) -> str:
    """Returns the file that exists if a folder has been noted since it last changed."""
    status = os.stat(folder)
    return os.path.join(variable("SEEN"), "python", "noted-{}-{}".format(status.st_ino, status.st_mtime_ns))
