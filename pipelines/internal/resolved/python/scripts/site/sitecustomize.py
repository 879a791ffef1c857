"""Starts Faultline's hook, and then the sitecustomize that this one hides. Any Python may run it, Python 2 too."""

import os
import sys


def start():
    # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info >= (3, 6):
        from faultline_python import startup

        startup.note_what_uv_made()

    # With an empty variable, `PYTHONPATH=$PYTHONPATH:src` adds the current folder too, and projects rely on that.
    # The plugin that narrows pytest is no entry of the script's.
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(":") if not entry.endswith("/pytest/site")]
    fills_empty_entry = len(entries) > 1 and any(entry.endswith("/python/site/.") for entry in entries)
    for place in reversed(range(len(sys.path))):
        if os.path.abspath(sys.path[place]) == here:
            sys.path[place : place + 1] = [os.getcwd()] if fills_empty_entry else []

    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


start()
