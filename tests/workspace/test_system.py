import subprocess
import sys

import pytest

# The standard library is imported first, since it would look for Windows' own modules.
AS_ON_WINDOWS = """import asyncio, runpy, shutil, subprocess, sys, cyclopts, rich.console
sys.platform = "win32"
sys.modules.update(dict.fromkeys(["fcntl", "termios", "pwd", "grp", "resource"]))
"""


def last_words(program):
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS + program, "check", "a.md"], capture_output=True)
    return done.returncode, done.stderr.decode().splitlines()


def test_the_command_says_in_one_line_that_windows_needs_wsl():
    status, [line] = last_words("runpy.run_module('burnish')")
    assert (status, "Windows is not supported" in line, "WSL" in line) == (2, True, True)


@pytest.mark.parametrize("name", ["refine", "refine_batch", "checks"])
def test_so_does_the_library(name):
    assert "UsageError: Windows is not supported" in last_words(f"from burnish import {name}")[1][-1]
