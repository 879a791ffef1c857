"""Notes what a uv command has installed."""

import glob
import json
import os
import re
import subprocess
from typing import List

from . import environments, folders, uv_locations
from .uv_command import REQUIREMENT, Command

PIP_COMMANDS = ("pip install", "pip sync")
PROJECT_COMMANDS = ("sync", "run", "add", "remove")


def note(command: Command) -> None:
    lock = ""
    if command.name == "venv":
        environments.add_hook(command.path(command.last("")) if command.last("") else project_environment(command))
        return
    if command.name in PIP_COMMANDS:
        sites = filled_by_pip(command)
    else:
        lock = os.path.join(command.project(), "uv.lock")
        environments.add_hook(project_environment(command))
        sites = site_folders(project_environment(command))
    matches = [REQUIREMENT.match(line) for line in command.requirement_lines()]
    infos = [info for site in sites for info in folders.metadata_folders(site)]
    wanted = [match.group(1) for match in matches if match] + local_extras(command, infos)
    folders.note(infos, wanted, uv_locations.of(command), lock)
    for site in sites:
        folders.mark_noted(site)


def local_extras(command: Command, infos: List[str]) -> List[str]:
    """Returns `project[test]` for `.[test]`."""
    paths = command.values("", "-e", "--editable")
    extras = re.findall(r"(?m)^[./].*(\[.*\])$", "\n".join(paths))
    local = [d.name for d in (folders.read(info, []) for info in infos if extras) if d.local]
    return [name + extra for name in local for extra in extras]


def site_folders(prefix: str) -> List[str]:
    return glob.glob(os.path.join(glob.escape(prefix), "lib", "*", "site-packages"))


def project_environment(command: Command) -> str:
    if command.has("--active") and "VIRTUAL_ENV" in os.environ:
        return os.environ["VIRTUAL_ENV"]
    if command.name == "venv" and command.project() != command.folder:
        return command.path(".venv")
    return os.path.join(command.project(), os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv")


def filled_by_pip(command: Command) -> List[str]:
    if command.last("-t", "--target"):
        return [command.path(command.last("-t", "--target"))]
    if command.last("--prefix"):
        return site_folders(command.path(command.last("--prefix")))
    # Only uv knows which Python it chose.
    options = [option for option in ("--system", "--no-config") if command.has(option)]
    options += ["--python=" + python for python in command.values("-p", "--python")]

    def ask(*arguments: str) -> str:
        words = [command.program, "pip", *arguments, "--color=never", *options]
        return subprocess.check_output(words, cwd=command.folder, universal_newlines=True)

    names = [package["name"] for package in json.loads(ask("list", "--format=json"))]
    return sorted(set(re.findall(r"(?m)^Location: (.*)", ask("show", *names))))
