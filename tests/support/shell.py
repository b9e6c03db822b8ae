"""Running a line as a user does who pastes it into a shell."""

import os
import subprocess

from running import BIN, ENV, ROOT


def run_in_shell(line, shell="sh"):
    env = ENV | {"PATH": f"{BIN}{os.pathsep}{ENV['PATH']}"}
    return subprocess.run(
        [shell], input=line, cwd=ROOT, env=env, capture_output=True, text=True, timeout=120
    )
