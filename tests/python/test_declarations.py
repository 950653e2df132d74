"""Python's declarations of the C calls agree with the header."""

import ctypes
import re

import numpy as np
from helpers import ROOT

from accgen import _library

SCALARS = {"void": None, "size_t": ctypes.c_size_t, "ptrdiff_t": ctypes.c_ssize_t, "double": ctypes.c_double}
SCALARS |= {"char": ctypes.c_char, "const char *": ctypes.c_char_p, "accgen_listener": _library._Listener}
SCALARS |= {"accgen_summer": _library.Summer}
ELEMENTS = {
    "double": np.float64,
    "int32_t": np.int32,
    "int64_t": np.int64,
    "size_t": np.uintp,
    "unsigned char": np.uint8,
}


def agrees(declared, c_type, is_result=False):
    if c_type in SCALARS:
        return declared is SCALARS[c_type]
    if "*" not in c_type:
        return declared is ctypes.c_int
    element = c_type.removeprefix("const ").removesuffix(" *")
    if is_result or (element not in ELEMENTS and element != "void"):
        return declared is ctypes.c_void_p
    if isinstance(declared, _library._Numbers):  # a converted copy serves only for reading
        return c_type.startswith("const") and declared.dtype is ELEMENTS[element]
    return element == "void" or declared.dtypes == (ELEMENTS[element],)


def test_every_call_that_python_makes_is_declared_as_in_the_header():
    header = " ".join((ROOT / "include" / "accgen.h").read_text().split())
    calls = {
        name: rest
        for *rest, name in (
            (a, c, b) for a, b, c in re.findall(r"ACCGEN_API ([\w *]+?) ?(accgen_\w+)\((.*?)\);", header)
        )
    }
    sources = "".join(path.read_text() for path in (ROOT / "python" / "accgen").glob("*.py"))
    for name in set(re.findall(r"lib\.(accgen_\w+)", sources)):
        function, (result, parameters) = getattr(_library.lib, name), calls[name]
        types = [re.sub(r" ?\w+$", "", each) for each in parameters.split(", ") if each != "void"]
        assert agrees(function.restype, result, is_result=True), name
        assert all(agrees(*pair) for pair in zip(function.argtypes, types, strict=True)), name
