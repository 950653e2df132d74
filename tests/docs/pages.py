"""Runs a page's examples with the accgen on the PATH, and checks their output: pages.py [--update] PAGE...

In a `console` block, a line that starts with `$ ` is a command, and the others are its output. A `python` or `r`
block is a program, and a `text` block straight after it is its output. Numbers may differ, as they do between
vector paths.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SENSORS = Path(__file__).resolve().parents[2] / "examples" / "sensors"
BLOCK = re.compile(r"^```(console|python|r)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)


def output_of(arguments, folder, errors):
    done = subprocess.run(arguments, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=errors)
    assert done.returncode == 0, f"{arguments[-1]}\n{done.stdout}{done.stderr or ''}"
    return "".join(f"{line.rstrip()}\n" for line in done.stdout.splitlines())


def rerun(block, folder):
    kind, code, _ = block.groups()
    if kind != "console":
        program = [sys.executable, "-c"] if kind == "python" else ["Rscript", "-e"]
        output = output_of([*program, code], folder, subprocess.PIPE)
        return f"```{kind}\n{code}```\n" + (f"\n```text\n{output}```\n" if output else "")
    commands = [line for line in code.splitlines(keepends=True) if line.startswith("$ ")]
    outputs = (
        output_of(
            ["bash", "-o", "pipefail", "-c", line[2:].replace("build/accgen", "accgen")], folder, subprocess.STDOUT
        )
        for line in commands
    )
    return "```console\n" + "".join(line + output for line, output in zip(commands, outputs, strict=True)) + "```\n"


def words(text):
    return re.sub(r"[-+]?\d[\d.]*(e[-+]?\d+)?", "0", text).split()


def run_page(page, update=False):
    """The tutorial makes its own files. Other pages start among those of examples/sensors, or beside the library."""
    text = page.read_text()
    with tempfile.TemporaryDirectory() as folder:
        if page.name != "tutorial.md":
            shutil.copytree(
                SENSORS, Path(folder, "examples/sensors" if page.name == "README.md" else "."), dirs_exist_ok=True
            )
        for name in ("include", "examples", "build") if page.name == "library.md" else ():
            Path(folder, name).symlink_to(SENSORS.parents[1] / name)
        fresh = BLOCK.sub(lambda block: rerun(block, folder), text)
        if update:
            page.write_text(fresh)
            for plot in Path(folder).glob("*.png"):
                shutil.copy(plot, page.parent)
    for old, new in zip(BLOCK.finditer(text), BLOCK.finditer(fresh), strict=True):
        assert update or words(old[0]) == words(new[0]), f"{page} has\n{old[0]}but now gives\n{new[0]}"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if name != "--update":
            run_page(Path(name), "--update" in sys.argv)
