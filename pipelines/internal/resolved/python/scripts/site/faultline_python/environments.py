"""Carries the hook into what a step makes: virtual environments, tox's processes, and a uv that was not there before."""

import contextlib
import glob
import os
import shlex
from typing import Any, List

from . import CARRIED, CARRIERS, MANAGERS, stand_in_folder, variable

PTH_NAME = "faultline-hook.pth"

# It does nothing where Faultline's files are gone. A later step has them in another place, unless tox hides where.
PTH_LINE = (
    "import os, sys; "
    "folder = os.environ.get('FAULTLINE_MANAGERS', {!a}) + '/python/site'; "
    "sys.version_info >= (3, 6) and os.path.isdir(folder) and "
    "(sys.path.append(folder), __import__('faultline_python.startup'), sys.path.pop())\n"
)


def site_folders(prefix: str) -> List[str]:
    return glob.glob(os.path.join(glob.escape(prefix), "lib", "*", "site-packages"))


def add_hook(prefix: str) -> None:
    """Makes a virtual environment load the hook whatever PYTHONPATH is, even with -I."""
    for folder in site_folders(prefix):
        with contextlib.suppress(OSError), open(os.path.join(folder, PTH_NAME), "w") as file:
            file.write(PTH_LINE.format(MANAGERS))


def patch_venv(module: Any) -> None:
    plain_create = module.EnvBuilder.create

    def create(builder: Any, env_dir: Any) -> None:
        plain_create(builder, env_dir)
        add_hook(os.fspath(env_dir))

    module.EnvBuilder.create = create


def patch_virtualenv(module: Any) -> None:
    plain_run = module.Session.run

    def run(session: Any) -> None:
        plain_run(session)
        add_hook(str(session.creator.dest))

    module.Session.run = run


def patch_tox(_: Any) -> None:
    packed = "\n".join(variable(name) for name in CARRIED)
    for carrier in CARRIERS:
        os.environ[carrier] = packed


def patch_uv(module: Any) -> None:
    """Makes `python -m uv`, tox and nox run the stand-in."""
    real = module.find_uv_bin()
    if not os.path.exists(real + ".real"):
        stand_in = os.path.join(stand_in_folder("uv-{}".format(os.getpid())), "uv")
        write_stand_in(stand_in, real)
        module.find_uv_bin = lambda: stand_in


def stand_in_for_new_uv(program: str) -> None:
    """Puts a stand-in in front of a uv that pip has just installed."""
    prefix = os.path.dirname(os.path.dirname(program))
    is_in_new_venv = any(os.path.exists(os.path.join(folder, PTH_NAME)) for folder in site_folders(prefix))
    is_in_target = os.path.basename(prefix).startswith("pip-target-")
    if is_in_new_venv or is_in_target or os.environ.get("FAULTLINE_CONTAINER") == "true":
        # The folder is the cell's own, so the stand-in may take uv's place, where a call by its path finds it too.
        os.replace(program, program + ".real")
        write_stand_in(program)
    else:
        write_stand_in(os.path.join(stand_in_folder("uv"), "uv"), program)


STAND_IN = """#!/bin/sh
fl_real={real}
fl_managers=${{FAULTLINE_MANAGERS:-{managers}}}
[ -f "$fl_managers/python/uv.sh" ] || exec "$fl_real" "$@"
exec /bin/sh "$fl_managers/python/uv.sh" "$fl_real" "$@"
"""


def write_stand_in(path: str, real: str = "") -> None:
    """Without a real program, it runs the one beside it, wherever pip moves the two."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    real_word = shlex.quote(real) if real else '$(readlink -f "$0").real'
    with open(path, "w") as file:
        file.write(STAND_IN.format(real=real_word, managers=shlex.quote(MANAGERS)))
    os.chmod(path, 0o755)
