"""Finds the indexes and find-links that a uv command uses."""

import os
import re
from typing import List

from . import folders, notes
from .uv_command import Command, Word, option_in

# The variable in which the stand-in tells the Pythons that uv starts.
TOLD = "FAULTLINE_UV_LOCATIONS"

DEFAULT = ("--default-index", "--index-url", "-i")
EXTRA = ("--index", "--extra-index-url")
LINKS = ("--find-links", "-f")


def of(command: Command) -> List[str]:
    # The first that names a default index wins.
    words = command.before + command.words + in_variables(command)
    words += [option_in(line) for line in command.requirement_lines()] + in_configuration(command)

    def values(*options: str) -> List[str]:
        # An index may be given as NAME=URL.
        found = [re.sub(r"^[\w.-]+=", "", word.value) for word in words if word.option in options and word.value]
        return [notes.public_location(place if ":" in place else command.path(place)) for place in found]

    indexes = (values(*DEFAULT) + ["https://pypi.org/simple"])[:1] + values(*EXTRA)
    if any(word.option == "--no-index" for word in words):
        indexes = []
    return list(dict.fromkeys(indexes + values(*LINKS)))


def in_variables(command: Command) -> List[Word]:
    words = []
    for option in ("--default-index", "--index-url", "--index", "--extra-index-url", "--find-links"):
        value = os.environ.get("UV_" + option[2:].upper().replace("-", "_"), "")
        if not command.has(option):
            words += [Word(option, place) for place in value.split("," if option in LINKS else None)]
    return words


def in_configuration(command: Command) -> List[Word]:
    if command.has("--no-config", variable="UV_NO_CONFIG"):
        return []
    named = command.last("--config-file") or os.environ.get("UV_CONFIG_FILE")
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    project = command.project()
    paths = [project + "/uv.toml", project + "/pyproject.toml", home + "/uv/uv.toml", "/etc/uv/uv.toml"]
    words = []
    for path in [command.path(named)] if named else paths:
        prefix = "tool.uv" if path.endswith("pyproject.toml") else ""
        # Python has no TOML parser before 3.11, and these few keys need none.
        parts = re.split(r"(?m)^\[+([\w.-]+)\]+", "[top]\n" + folders.text_of(path))
        for title, table in zip(parts[1::2], parts[2::2]):
            if title.startswith(prefix):
                words += in_table(title[len(prefix) :].strip("."), table, os.path.dirname(path))
    return words


def in_table(title: str, text: str, folder: str) -> List[Word]:
    keys = dict(re.findall(r"(?m)^([\w-]+) *= *(\[[^\]]*\]|.*)", text))
    options = {}
    if title in ("top", "", "pip"):
        options = {key: "--" + key for key in ("index-url", "extra-index-url", "find-links")}
    elif title == "index" and not keys.get("explicit", "").startswith("true"):
        options = {"url": "--default-index" if keys.get("default", "").startswith("true") else "--index"}
    words = [Word("--no-index")] if options and keys.get("no-index", "").startswith("true") else []
    for key, option in options.items():
        for place in re.findall(r"""["']([^"']+)["']""", keys.get(key, "")):
            words.append(Word(option, place if ":" in place else os.path.join(folder, place)))
    return words
