"""Reads uv's command line, and the files of requirements that it names."""

import os
import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from . import folders, notes

# The options that take a value, which is then no command and no requirement.
WITH_VALUE = """
    -b -c -C -e -f -i -o -p -P -r -t -w --allow-insecure-host --build-constraint --build-constraints --cache-dir --color
    --config-file --config-setting --config-settings --config-settings-package --constraint --constraints --default-index
    --directory --editable --env-file --exclude-newer --exclude-newer-package --excludes --extra --extra-index-url
    --find-links --fork-strategy --group --index --index-strategy --index-url --keyring-provider --link-mode --no-binary-package
    --no-build-isolation-package --no-build-package --no-editable-package --no-extra --no-group --no-sources-package
    --only-binary --only-group --output-file --override --overrides --package --prefix --prerelease --project --prompt
    --python --python-platform --python-preference --python-version --refresh-package --reinstall-package --requirement
    --requirements --resolution --target --torch-backend --trusted-host --upgrade-group --upgrade-package --with
    --with-editable --with-requirements
""".split()

REQUIREMENTS = ("-r", "--requirement", "--requirements")
CONSTRAINTS = ("-c", "--constraint", "--constraints")

# A requirement's name with its extras, its specifier, and its marker.
REQUIREMENT = re.compile(r"\s*(([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?)\s*([<>=!~(@][^;#]*?)?\s*(;[^#]*?)?(\s+--.*|\s*#.*|\s*)$")


class Word(NamedTuple):
    option: str  # "" for what is no option
    value: Optional[str] = None
    spelling: Tuple[str, ...] = ()  # as the user wrote it, so that a mistake in reading it changes nothing

    def with_value(self, value: str) -> "Word":
        last = self.spelling[-1][: -len(self.value)] + value
        return Word(self.option, value, self.spelling[:-1] + (last,))


def split(arguments: List[str]) -> Iterator[Word]:
    """Yields each option or other argument, up to a --."""
    left = list(arguments)
    while left and left[0] != "--":
        argument = left.pop(0)
        option = re.sub(r"^-[qUv]+(?=\w$)", "-", argument)  # as in -Ur
        if option in WITH_VALUE and left:
            value = left.pop(0)
            yield Word(option, value, (argument, value))
        elif argument.startswith("--") and "=" in argument:
            yield Word(*argument.split("=", 1), (argument,))
        elif argument[:2] in WITH_VALUE and len(argument) > 2:
            yield Word(argument[:2], argument[2:].lstrip("="), (argument,))
        elif argument.startswith("-") and argument != "-":
            yield Word(argument, None, (argument,))
        else:
            yield Word("", argument, (argument,))


class Command:
    def __init__(self, program: str, arguments: List[str]) -> None:
        self.program = program
        self.arguments = arguments
        self.name = ""  # such as "sync" or "pip install"
        self.before = []  # type: List[Word]  # the options before the name
        self.words = []  # type: List[Word]
        end = 0
        for word in split(arguments):
            if self.name in ("", "pip", "tool") and not word.option:
                self.name = (self.name + " " + word.value).strip()
            elif self.name in ("", "pip", "tool"):
                self.before.append(word)
            elif self.name in ("run", "tool run") and not word.option:
                break
            else:
                self.words.append(word)
            end += len(word.spelling)
        self.rest = arguments[end:]  # what uv does not read, such as the command that it runs
        self.folder = os.path.abspath(self.last("--directory") or os.environ.get("UV_WORKING_DIR", ""))

    def values(self, *options: str) -> List[str]:
        return [word.value for word in self.before + self.words if word.option in options and word.value is not None]

    def last(self, *options: str) -> str:
        return (self.values(*options) or [""])[-1]

    def has(self, *options: str, variable: str = "") -> bool:
        is_set = os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")
        return is_set or any(word.option in options for word in self.before + self.words)

    def path(self, path: str) -> str:
        return os.path.join(self.folder, path)

    def project(self) -> str:
        """Returns the top folder of the project or of its workspace."""
        folder = os.path.normpath(self.path(self.last("--project") or os.environ.get("UV_PROJECT", "")))
        above = [folder]
        while above[-1] != "/":
            above.append(os.path.dirname(above[-1]))
        projects = [folder for folder in above if os.path.exists(os.path.join(folder, "pyproject.toml"))]
        workspaces = [folder for folder in projects if "[tool.uv.workspace]" in folders.text_of(folder, "pyproject.toml")]
        return (workspaces + projects + above)[0]

    def is_requirements_file(self, word: Word) -> bool:
        return word.option in REQUIREMENTS or not word.option and self.name in ("pip sync", "pip compile")

    def requirement_lines(self) -> List[str]:
        """Returns the requirements on the command line, and the lines of the files of requirements."""
        lines = []
        for word in self.words:
            if self.is_requirements_file(word):
                lines += lines_of(self.path(word.value))
            elif not word.option:
                lines.append(word.value)
        return lines


def own_lines(path: str) -> List[str]:
    """Returns the lines of a file of requirements. A pipe is left for uv to read."""
    if not os.path.isfile(path) or path.startswith("/dev/") or path.endswith((".toml", ".py", ".cfg")):
        return []
    return folders.text_of(path).replace("\\\n", " ").splitlines()


def option_in(line: str) -> Word:
    words = line.split()
    return next(split(words), Word("")) if line.lstrip().startswith("-") else Word("")


def lines_of(path: str, included: Tuple[str, ...] = REQUIREMENTS, depth: int = 10) -> List[str]:
    """Returns the lines of a file of requirements, and of those that it includes."""
    lines = []
    for line in own_lines(path):
        word = option_in(line)
        if word.option in included and word.value and depth > 0:
            lines += lines_of(os.path.join(os.path.dirname(path), word.value), included, depth - 1)
        else:
            lines.append(line)
    return lines


def name_in(line: str) -> str:
    """Returns "" unless the line is a requirement."""
    match = REQUIREMENT.match(line)
    return notes.canonical(match.group(2)) if match else ""
