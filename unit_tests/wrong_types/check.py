"""Compiles a file of wrong calls, and checks that each gives one error, which names the cause.

Usage: check.py FILE COMMAND...

COMMAND compiles FILE, in which a line "// error: REGEX" stands above each wrong call. The regex is
matched with no blanks, and with no "spikelet::", "detail::" or "argument::".
"""

import re
import subprocess
import sys
from pathlib import Path

source, *command = sys.argv[1:]
output = subprocess.run(
    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
).stdout
expected = re.findall(r"// error: (.*)", Path(source).read_text())
# Each error keeps the notes that follow it, where Clang gives the template arguments.
errors = re.split(r"(?m)^(?=\S+: error:)", output)[1:]
assert expected, "the file has no wrong call"
assert len(errors) == len(expected), f"{len(expected)} wrong calls gave these errors:\n{output}"
for cause, error in zip(expected, errors, strict=True):
    brief = re.sub(r"\s|spikelet::|detail::|argument::", "", error)
    assert re.search(cause.replace(" ", ""), brief), f"no {cause} in:\n{error}"
