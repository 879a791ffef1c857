"""What every Python process does when it starts. That must be next to nothing, so all else is imported when needed."""

import os
import sys

from . import noted_marker, variable

# The module and the function of ours that run once another module is imported.
PATCHES = {
    "pip._internal": ("pip_hook", "patch_pip"),
    "pip._internal.resolution.resolvelib.resolver": ("pip_hook", "patch_resolver"),
    "pip._internal.req.req_install": ("pip_hook", "patch_install"),
    "pip._internal.vcs.git": ("pip_hook", "patch_git"),
    "venv": ("environments", "patch_venv"),
    "virtualenv.run.session": ("environments", "patch_virtualenv"),
    "uv": ("environments", "patch_uv"),
    "tox": ("environments", "patch_tox"),
}


class ImportWatcher:
    """A finder that lets the others find a module, and patches it once it has run."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in PATCHES:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        # Only a module in a file of its own has a loader of its own. That leaves out the pip that ensurepip runs.
        if spec is None or getattr(spec.loader, "name", None) != name:
            return spec
        run_module = spec.loader.exec_module

        def exec_module(module: object) -> None:
            run_module(module)
            call(*PATCHES[name], module)

        spec.loader.exec_module = exec_module
        return spec


def call(module: str, function: str, argument: object) -> None:
    try:
        getattr(__import__(__package__ + "." + module, fromlist=[function]), function)(argument)
    except Exception:
        pass  # the user's program must go on


def note_what_uv_made() -> None:
    """Notes the folders that uv has filled unseen: a build's, a tool's, or any if it was called by its path."""
    if not variable("SEEN"):
        return
    is_run_by_uv = "UV" in os.environ  # then the folder may be an old one from its cache
    for folder in sys.path:
        try:
            if folder.endswith("-packages") and (is_run_by_uv or is_new(folder)) and not os.path.exists(noted_marker(folder)):
                call("folders", "note_unseen", folder)
        except OSError:
            pass  # sys.path may name what does not exist


def is_new(folder: str) -> bool:
    step_start = os.path.join(os.path.dirname(variable("PRIVATE")), "started")
    return os.stat(folder).st_mtime_ns >= os.stat(step_start).st_mtime_ns


if variable("SEEN"):
    sys.meta_path.insert(0, ImportWatcher())
