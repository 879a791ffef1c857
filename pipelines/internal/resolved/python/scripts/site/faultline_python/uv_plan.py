"""Writes the shell lines that run a uv command with the holds."""

import os
import pathlib
import shlex
import tempfile
from typing import Dict, List

from . import CARRIED, SITE, folders, holds, notes, stand_in_folder, uv_locations, uv_note, variable
from .uv_command import CONSTRAINTS, REQUIREMENT, REQUIREMENTS, Command, Word, lines_of, name_in, option_in, own_lines

# The commands that get files of constraints, and those that write a lock file. These take none, or would name them in it.
CONSTRAINED = ("pip install", "pip sync", "tool install", "tool run", "build")
LOCKING = ("lock", "sync", "run", "add", "remove", "export", "pip compile")


def script(command: Command, note: List[str]) -> str:
    """Returns lines that end the shell with uv's status. Afterwards they run `note`, if uv installs anything."""
    if not variable("SEEN") or command.name not in CONSTRAINED + LOCKING + ("venv",):
        return ""
    plan = Plan(command)
    held = holds.load()
    plan.add_holds(held)
    if variable("REFRESH") or any(hold.mode != "prefer" or hold.source for hold in held.values()):
        plan.use_own_cache()
    lines = ["export {}={}".format(name, shlex.quote(value)) for name, value in plan.variables.items() if value]
    lines += ["unset " + name for name, value in plan.variables.items() if not value]
    noted = command.name in uv_note.NOTED and not command.has("--dry-run")
    if command.name in ("run", "tool run"):
        # Signals must reach what uv runs, so nothing of ours may wait for it.
        if noted:
            note_later(command, note)
        return "\n".join(lines + ["exec " + quoted(plan.arguments())])
    lines += [quoted(plan.arguments()), "fl_status=$?"]
    if plan.copies:
        lines.append(quoted(["rm", "-f", *plan.copies]))
    if noted:
        lines.append(quoted(note + command.arguments) + " >/dev/null 2>&1 </dev/null")
    return "\n".join(lines + ['exit "$fl_status"'])


def quoted(words: List[str]) -> str:
    return " ".join(shlex.quote(word) for word in words)


def note_later(command: Command, note: List[str]) -> None:
    """Leaves the note to leave.sh. It gets none of the user's arguments, which may have passwords."""
    sync = note + ["sync", "--directory", command.project()]
    environment = "UV_PROJECT_ENVIRONMENT=" + uv_note.project_environment(command)
    line = quoted(["env", environment, *sync]) + "\n"
    if not command.has("--no-project", "--isolated") and line not in folders.text_of(notes.folder(), "later.sh"):
        with open(os.path.join(notes.folder(), "later.sh"), "a") as file:
            file.write(line)


class Plan:
    """A command, as it is changed."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.words = list(command.words)
        self.added = []  # type: List[str]  # our own options
        self.copies = []  # type: List[str]  # of the user's files, to be removed
        self.variables = {"FAULTLINE_" + name: variable(name) for name in CARRIED}
        self.variables[uv_locations.TOLD] = "\n".join(uv_locations.of(command))
        pythonpath = os.environ.get("PYTHONPATH", "")
        if not pythonpath.startswith(SITE):
            self.variables["PYTHONPATH"] = SITE + (":" + pythonpath if pythonpath else "")

    def use_own_cache(self) -> None:
        """Keeps uv from old index pages, and from wheels that it built with other packages or from another commit."""
        cache = os.path.join(variable("PRIVATE"), "uv-cache")
        if os.path.isdir(cache) or not self.command.has("--offline", variable="UV_OFFLINE"):
            self.variables["UV_CACHE_DIR"] = cache

    def arguments(self) -> List[str]:
        command = self.command
        before = [part for word in command.before for part in word.spelling]
        after = [part for word in self.words for part in word.spelling]
        return [command.program, *before, *command.name.split(), *self.added, *after, *command.rest]

    def add(self, option: str, *values: str) -> None:
        self.added += [option + "=" + value for value in values if value]

    def add_holds(self, held: Dict[str, holds.Hold]) -> None:
        if not held or self.command.name == "venv":
            return
        if self.command.name in LOCKING:
            self.variables["UV_CONSTRAINT"] = " ".join(holds.users_files("UV_CONSTRAINT"))
            in_effect = self.hold_in_lock(list(held.values()))
        else:
            in_effect = self.hold_with_constraints(held)
        overrides = [hold for hold in in_effect if hold.mode == "override"]
        if overrides and self.command.name.startswith("pip "):
            names = [hold.name for hold in overrides]
            self.words = [self.unpinned(word, names) for word in self.words if word.option != "--require-hashes"]
            self.override_local_projects(overrides)
        self.add_find_links([folder for hold in in_effect for folder in hold.kept_folders()])

    def hold_in_lock(self, held: List[holds.Hold]) -> List[holds.Hold]:
        """Holds with --upgrade-package, the only constraint that these commands take."""
        command = self.command
        if command.has("-w", "--with", "--with-editable", "--with-requirements"):
            # These are resolved apart from the lock, and a file of requirements may name one of constraints.
            constraints = file_of([hold.constraint() for hold in held])
            self.add("--with-requirements", file_of(["-c " + os.path.basename(constraints)]))
        lock = os.path.join(command.project(), "uv.lock")
        if command.name == "pip compile":
            lock = command.path(command.last("-o", "--output-file"))
        if os.path.isfile(lock) and not command.has("-U", "--upgrade"):
            upgraded = [name_in(line) for line in command.values("-P", "--upgrade-package")]
            held = [hold for hold in held if hold.mode != "prefer" or hold.name in upgraded]
        if any(hold.mode == "override" for hold in held):
            self.words = [word for word in self.words if word.option not in ("--locked", "--frozen")]
            self.variables.update(UV_LOCKED="", UV_FROZEN="")
        self.add("--upgrade-package", *(hold.constraint() for hold in held))
        return held

    def hold_with_constraints(self, held: Dict[str, holds.Hold]) -> List[holds.Hold]:
        command = self.command
        # uv ignores a variable if the option is given, so all go on the command line.
        self.variables.update(UV_CONSTRAINT="", UV_BUILD_CONSTRAINT="")
        build_options = ("-b", "--build-constraint", "--build-constraints")
        if not command.has(*build_options):
            self.add("--build-constraint", *holds.users_files("UV_BUILD_CONSTRAINT"))
        self.add("--build-constraint", file_of([hold.constraint() for hold in held.values()]))
        if command.name == "build":
            return list(held.values())
        if not command.has(*CONSTRAINTS):
            self.words = [Word("-c", path, ("-c", path)) for path in holds.users_files("UV_CONSTRAINT")] + self.words
        pinned = self.pinned_names()
        in_effect = [hold for hold in held.values() if hold.mode != "prefer" or hold.name not in pinned]
        self.add("--constraint", file_of([hold.constraint() for hold in in_effect]))
        return in_effect

    def add_find_links(self, folders_to_add: List[str]) -> None:
        if folders_to_add and not self.command.has("-f", "--find-links"):
            folders_to_add = os.environ.get("UV_FIND_LINKS", "").split(",") + folders_to_add
        self.add("--find-links", *folders_to_add)

    def is_file(self, word: Word) -> bool:
        return self.command.is_requirements_file(word) or word.option in CONSTRAINTS

    def pinned_names(self) -> List[str]:
        lines = [word.value for word in self.words if not word.option]
        for word in filter(self.is_file, self.words):
            lines += lines_of(self.command.path(word.value), REQUIREMENTS + CONSTRAINTS)
        matches = filter(None, map(REQUIREMENT.match, lines))
        return [notes.canonical(match.group(2)) for match in matches if is_exact(match.group(3) or "")]

    def unpinned(self, word: Word, names: List[str]) -> Word:
        """Takes the versions off the project's own requirements. uv's overrides would beat other packages' as well."""
        if self.is_file(word):
            return word.with_value(self.unpinned_file(self.command.folder, word.value, names))
        return word if word.option else word.with_value(unpinned_line(word.value, names))

    def unpinned_file(self, folder: str, name: str, names: List[str]) -> str:
        """Returns the name to use for a file. A copy lies beside the original, where its relative paths hold."""
        path = os.path.join(folder, name)
        if not any(name_in(line) in names for line in lines_of(path, REQUIREMENTS + CONSTRAINTS)):
            return name
        lines = []
        for line in own_lines(path):
            word = option_in(line)
            if word.option in REQUIREMENTS + CONSTRAINTS:
                line = word.option + " " + self.unpinned_file(os.path.dirname(path), word.value, names)
            lines.append(unpinned_line(line, names))
        copy = write_lines(lines, os.path.dirname(path))
        self.copies.append(str(copy))
        return os.path.join(os.path.dirname(name), copy.name)

    def override_local_projects(self, overrides: List[holds.Hold]) -> None:
        """Falls back on uv's overrides for a version that pyproject.toml names, since that cannot be copied."""
        command = self.command
        paths = [path.partition("[")[0] for path in command.values("", "-e", "--editable", *REQUIREMENTS)]
        paths = [command.path(path if path.endswith(".toml") else path + "/pyproject.toml") for path in paths]
        strings = [string for path in paths for string in folders.text_of(path).replace("'", '"').split('"')]
        pinned = [name_in(string) for string in strings if "==" in string]
        lines = [hold.constraint() for hold in overrides if hold.name in pinned]
        if lines and not command.has("--override", "--overrides"):
            self.add("--override", *holds.users_files("UV_OVERRIDE"))
        if lines:
            self.add("--override", file_of(lines))


def is_exact(specifier: str) -> bool:
    return specifier.startswith("@") or "==" in specifier and "*" not in specifier


def unpinned_line(line: str, names: List[str]) -> str:
    match = REQUIREMENT.match(line)
    return match.group(1) + (match.group(4) or "") if name_in(line) in names else line


def write_lines(lines: List[str], folder: str) -> pathlib.Path:
    with tempfile.NamedTemporaryFile("w", dir=folder, prefix=".faultline-", suffix=".txt", delete=False) as file:
        file.write("\n".join(lines) + "\n")
    return pathlib.Path(file.name)


def file_of(lines: List[str]) -> str:
    """Returns the path of a new file, or its URL if uv would split the path at a space."""
    os.makedirs(stand_in_folder("constraints"), exist_ok=True)
    path = write_lines(lines, stand_in_folder("constraints"))
    return path.as_uri() if " " in str(path) else str(path)
