"""Notes what a uv command has installed."""

import json
import os
import re
import subprocess
from typing import List

from . import environments, folders, uv_locations
from .uv_command import REQUIREMENT, Command, name_in

PIP_COMMANDS = ("pip install", "pip sync")
PROJECT_COMMANDS = ("sync", "run", "add", "remove")
NOTED = PIP_COMMANDS + PROJECT_COMMANDS + ("tool install", "venv")


def note(command: Command) -> None:
    lock = ""
    if command.name == "venv":
        named = command.last("", "-c")  # here -c takes no value
        environments.add_hook(command.path(named) if named else project_environment(command))
        return
    if command.name in PIP_COMMANDS:
        sites = filled_by_pip(command)
    elif command.name == "tool install":
        tools = ask(command, "tool", "dir").strip()
        sites = environments.site_folders(os.path.join(tools, name_in(command.last("").partition("@")[0])))
    else:
        lock = os.path.join(command.project(), "uv.lock")
        environments.add_hook(project_environment(command))
        sites = environments.site_folders(project_environment(command))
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
        return environments.site_folders(command.path(command.last("--prefix")))
    # Only uv knows which Python it chose.
    options = [option for option in ("--system", "--no-config") if command.has(option)]
    options += ["--python=" + python for python in command.values("-p", "--python")]
    names = [package["name"] for package in json.loads(ask(command, "pip", "list", "--format=json", *options))]
    return sorted(set(re.findall(r"(?m)^Location: (.*)", ask(command, "pip", "show", *options, *names))))


def ask(command: Command, *arguments: str) -> str:
    return subprocess.check_output([command.program, *arguments, "--color=never"], cwd=command.folder, universal_newlines=True)
