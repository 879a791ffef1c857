"""The two halves of uv's stand-in. Usage: uv_main.py plan|note UV ARGUMENT..."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from faultline_python import uv_note, uv_plan  # noqa: E402
from faultline_python.uv_command import Command  # noqa: E402

action, program, *arguments = sys.argv[1:]
command = Command(program, arguments)
if action == "plan":
    note = [sys.executable, "-I", "-S", os.path.abspath(__file__), "note", program]
    sys.stdout.buffer.write(os.fsencode(uv_plan.script(command, note)))
else:
    uv_note.note(command)
