"""Describes what programs can rely on: the public header, and the names that the user docs show.

As a script it prints that for a built checkout, to be kept beside this file.

PYTHONPATH=CHECKOUT/build/python python surface.py CHECKOUT > COMMIT.json
"""

import ctypes
import inspect
import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import accgen
import accgen.dask


def output(*words, **more):
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, check=True, **more).stdout


def header(checkout):
    text = re.sub(r"/\*.*?\*/", "", (checkout / "include" / "accgen.h").read_text(), flags=re.DOTALL)
    calls = re.findall(r"^ACCGEN_API (.*?;)", text, flags=re.DOTALL | re.MULTILINE)
    constants = re.findall(r"(ACCGEN_\w+) = (\d+)", text)
    return {"calls": [" ".join(call.split()) for call in calls], "constants": dict(constants)}


def options(checkout):
    """Each option's help ends in the values that it takes, and its default."""
    library = ctypes.CDLL(str(checkout / "build" / "libaccgen.so"))
    library.accgen_option_name.restype = ctypes.c_char_p
    found, text = {}, ctypes.create_string_buffer(1024)
    for name in itertools.takewhile(bool, (library.accgen_option_name(ctypes.c_size_t(i)) for i in itertools.count())):
        library.accgen_option_help(name, text, ctypes.c_size_t(1024))
        takes, default = re.search(r"Takes (.*)\. Default: (.*)\.$", text.value.decode()).groups()
        is_choice = re.fullmatch(r"(\w+, )*\w+ or \w+", takes)
        found[name.decode()] = {"choices": re.split(", | or ", takes) if is_choice else [], "default": default}
    return found


def flags(command):
    names = re.findall(r"^  ([a-z]+) ", output(command, "--help"), flags=re.MULTILINE)
    pattern = re.compile(r"^  (--[a-z0-9-]+|-\w)", flags=re.MULTILINE)
    return {name: sorted(set(pattern.findall(output(command, name, "--help")))) for name in names}


def cells(command):
    def kinds(row):
        return {name: "text" if isinstance(value, str) else "number" for name, value in row.items()}

    with tempfile.TemporaryDirectory() as folder:
        for name, shift in (("old", 0.5), ("new", 0)):
            Path(folder, name).write_text("".join(f"{n % 2} 1:{n % 2 * 9 + n / 7 + shift}\n" for n in range(12)))
        output(command, "train", "old", "source", cwd=folder)
        output(command, "train", "--from", "source", "new", "model", cwd=folder)
        reports = {"explain": ["model"], "compare": ["--from", "source", "new"]}
        found = {}
        for name, words in reports.items():
            report = json.loads(output(command, name, "--json", *words, cwd=folder))
            found[f"{name} row"], found[name] = kinds(report.pop("rows")[0]), kinds(report)
        return found


def parameters(function):
    return [
        " ".join([each.kind.name, each.name, *([] if each.default is each.empty else [repr(each.default)])])
        for each in inspect.signature(function).parameters.values()
    ]


def python():
    """The parameters of each function, class and method of the package's own. A property has none."""
    found = {}
    for module in (accgen, accgen.dask):
        for name in module.__all__:
            thing, title = getattr(module, name), f"{module.__name__}.{name}"
            found[title] = parameters(thing)
            for base in getattr(thing, "__mro__", ()):
                for member in vars(base) if base.__module__.startswith("accgen") else ():
                    value = getattr(thing, member) if member[0] != "_" else None
                    if inspect.isroutine(value) or isinstance(value, property):
                        found[f"{title}.{member}"] = parameters(value) if callable(value) else []
    return found


def attributes():
    fitted = accgen.SVC().fit([[0], [1]], [0, 1])
    return sorted(name for name in vars(fitted) if name[0] != "_")


def documented(surface, docs):
    """Leaves out the cells and the Python names that these docs do not show. The help is a doc too."""
    words = set(re.findall(r"\w+", docs))
    cells = {
        report: {name: kind for name, kind in found.items() if name.split(":")[0] in words}
        for report, found in surface["cells"].items()
    }
    names = {name: found for name, found in surface["python"].items() if name.split(".")[-1] in words}
    return surface | {"cells": cells, "python": names, "attributes": sorted(words.intersection(surface["attributes"]))}


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    program = root / "build" / "accgen"
    parts = {"options": options(root), "flags": flags(program), "cells": cells(program), "python": python()}
    pages = [root / "README.md", *(page for page in root.glob("docs/*.md") if page.stem != "development")]
    surface = {**header(root), **parts, "attributes": attributes()}
    print(json.dumps(documented(surface, "".join(page.read_text() for page in pages)), indent=1))
