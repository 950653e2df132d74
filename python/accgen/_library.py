"""The calls of accgen.h, their errors and their events."""

import ctypes
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from ctypes import byref, c_char, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

lib = ctypes.CDLL(str(Path(__file__).parent / "libaccgen.so"))
_Listener = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
Summer = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, ctypes.POINTER(c_double), c_size_t, ctypes.POINTER(c_double))


class _Numbers:
    """The type of an array that C reads during one call. Every such array is converted here."""

    def __init__(self, dtype: type) -> None:
        self.dtype = dtype

    def from_param(self, numbers: Any) -> object:
        """ctypes holds the result, and so the array, until the call returns."""
        return None if numbers is None else np.ascontiguousarray(numbers, self.dtype).ctypes.data_as(c_void_p)


class _Borrowed:
    """The type of an array that C fills, or keeps a pointer to. A converted copy would not do."""

    def __init__(self, *dtypes: type) -> None:
        self.dtypes = dtypes

    def from_param(self, array: Any) -> object:
        if array is not None and array.dtype not in self.dtypes:
            raise TypeError(f"the library cannot use an array of {array.dtype} here")
        return None if array is None else c_void_p(array.ctypes.data)


# The result, and then the arguments.
_TYPES: dict[str, Any] = {"p": c_void_p, "s": c_char_p, "c": c_char, "i": c_int, "n": c_size_t, "o": c_ssize_t}
_TYPES |= {
    "d": c_double,
    "l": _Listener,
    "m": Summer,
    "D": _Numbers(np.float64),
    "B": _Numbers(np.uint8),
    "R": _Borrowed(np.float64),
    "N": _Borrowed(np.uintp),
    "T": _Borrowed(np.uint8),
}
_TYPES |= {"V": _Borrowed(np.float64, np.float32), "I": _Borrowed(np.int32), "O": _Borrowed(np.int64)}
_SIGNATURES = """
    version:s simd:s event_get_kind:ip event_text:sp event_number:dps
    options_new:ipp options_free:-p options_set:ipssp options_listen:-plp
    dataset_dense:iVinnooDpp dataset_sparse:iViIOnnDpp dataset_free:-p dataset_set_weights:ipDp
    dataset_set_privileged:ippp dataset_name_labels:ippnp dataset_name_columns:ippp dataset_rows:np dataset_labels:pp
    model_new:ipDDDDppp model_load:isppp model_save:ipspp model_free:-p model_classes:np model_label:dpn
    model_label_name:spd model_feature_name:spn model_column_name:spn  model_term_part:npnsRn
    model_type:sp model_category:spnn model_missing_code:spn export_onnx:ipsipNp export_c:ipssipNp
    assess:ippppp table_part:ppnp table_to_html:ipspp dataset_set_key:ipspp dataset_set_splits:ipnBp
    export_c_memory:ipiNNp model_blend:ipppp sample_shares:-Rn sample_rows:-dnnpT trains_by_sums:ip
    train_by_sums:ipDpmpppp block_sums:ippDnpRp
    dataset_declare_columns:ipnpNpDp dataset_set_labels:ipDp importance:ippppp
    sheet_with_sources:-pp sheet_for_unlabelled:-pp sheet_like_dataset:-pp
    sources_add_scores:ippnsip
    sources_new:ipp sources_add:ippsip sources_load:ippnipp sources_model:ppn sources_free:-p
    sheet_new:iscpp sheet_for_model:-pp sheet_add_numbers:ipsDnp sheet_add_texts:ipspnInip
    sheet_take:ipippp sheet_take_labelled:ipsDnpnppp sheet_free:-p
    train:ippppp model_to_bytes:ipppp model_from_bytes:isnppp output_bytes:ppN output_free:-p
    train_round:ipnppppp predict:ipppRRRp explain:ippp compare:ipppnppp check:ippppp adapt:ipppppp suggest:ipppnpNp
    predict_interval:ipppRp predict_set:ipppTp novelty:ipppRp model_columns:np contributions:ipppRRp effects:ipppp
    sheet_take_model:ipppp is_table_of_terms:is model_of_scores:ipnpppp check_against:ipppppp
    assess_together:ipppnppp sheet_add:ippnnp sheet_without_label:-p
    table_rows:np table_column:spn table_text:spns table_number:dpns table_summary:pp table_free:-p
"""
for _name, _letters in (word.split(":") for word in _SIGNATURES.split()):
    _function = getattr(lib, f"accgen_{_name}")
    _function.restype, _function.argtypes = _TYPES.get(_letters[0]), [_TYPES[letter] for letter in _letters[1:]]

_ERRORS: dict[int, type[Exception]] = {2: MemoryError, 3: OSError}
_PROGRESS, _NOTE, _WARNING, _NOT_CONVERGED = range(4)


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last argument is its error. ctypes releases the GIL meanwhile."""
    error = ctypes.create_string_buffer(512)
    status = function(*arguments, error)
    if status:
        raise _ERRORS.get(status, ValueError)(decoded(error.value))


def strings(texts: Iterable[str | bytes]) -> "ctypes.Array[c_char_p]":
    encoded = [text.encode() if isinstance(text, str) else text for text in texts]
    if any(b"\0" in text for text in encoded):
        raise ValueError("a cell, label, name or path holds a NUL character")
    return (c_char_p * len(encoded))(*encoded)


class Handle:
    """Owns one of the library's objects. `borrowed` is what must outlive it."""

    free: ClassVar[Callable[[c_void_p], None]]

    def __init__(self) -> None:
        self._as_parameter_ = c_void_p()
        self.borrowed: list[object] = []

    @property
    def out(self) -> object:
        return byref(self._as_parameter_)

    def __del__(self) -> None:
        type(self).free(self._as_parameter_)


class _Events:
    """Handles one call's events. An exception cannot pass through C, so it waits here while the call is cancelled."""

    def __init__(self, verbose: bool) -> None:
        self.warnings: list[Warning] = []
        self.failure: BaseException | None = None
        self.interrupt: Callable[[], object] | None = None
        self.bar: Any = None
        if verbose:
            from tqdm.auto import tqdm

            self.bar = tqdm(total=100, desc="accgen", bar_format="{l_bar}{bar}| {elapsed}")

    def handle(self, event: int, _: object) -> bool:
        try:
            self.pass_on_interrupt()
            kind = lib.accgen_event_get_kind(event)
            if kind in (_WARNING, _NOT_CONVERGED):
                category = UserWarning if kind == _WARNING else ConvergenceWarning
                self.warnings.append(category(decoded(lib.accgen_event_text(event))))
            elif kind == _PROGRESS and self.bar is not None:
                self.bar.update(int(100 * lib.accgen_event_number(event, b"fraction")) - self.bar.n)
            elif kind == _NOTE and self.bar is not None:
                self.bar.write(decoded(lib.accgen_event_text(event)))
        except BaseException as failure:
            self.failure = failure
        return self.failure is not None

    def pass_on_interrupt(self) -> None:
        interrupt, self.interrupt = self.interrupt, None
        if interrupt:
            interrupt()


class Output(Handle):
    """Bytes that the library has written to memory."""

    free = lib.accgen_output_free

    def content(self) -> bytes:
        size = np.zeros(1, np.uintp)
        return ctypes.string_at(lib.accgen_output_bytes(self, size), int(size[0]))


_LISTS = ("ignore", "categorical", "numeric", "missing")  # options that may be repeated


class Options(Handle):
    free = lib.accgen_options_free

    def __init__(self, values: Mapping[str, object]) -> None:
        super().__init__()
        call(lib.accgen_options_new, self.out)
        for name, value in values.items():
            items = [f"{key}={item}" for key, item in value.items()] if isinstance(value, Mapping) else [value]
            for item in value if name in _LISTS and isinstance(value, list | tuple) else items:
                text = ",".join(map(str, item)) if isinstance(item, list | tuple) else item
                text = int(text) if isinstance(text, bool) else text
                call(lib.accgen_options_set, self, name.encode(), str(text).encode())

    def run(self, function: Callable[..., int], *arguments: object, verbose: bool = False) -> bool:
        """Makes a call that takes these options, with Python's warnings, Ctrl-C, and a bar if `verbose`.

        Returns whether all of it converged.
        """
        events = _Events(verbose)
        listener = _Listener(events.handle)
        lib.accgen_options_listen(self, listener, None)
        handler = signal.getsignal(signal.SIGINT)
        defers = callable(handler) and threading.current_thread() is threading.main_thread()

        def defer(*cause: Any) -> None:
            events.interrupt = lambda: callable(handler) and handler(*cause)

        if defers:
            signal.signal(signal.SIGINT, defer)
        try:
            call(function, *arguments)
            if events.bar is not None:
                events.bar.update(100 - events.bar.n)
        except ValueError:
            if events.failure:
                raise events.failure from None
            raise
        finally:
            if defers:
                signal.signal(signal.SIGINT, handler)
            if events.bar is not None:
                events.bar.close()
        if events.failure:
            raise events.failure
        events.pass_on_interrupt()
        for warning in events.warnings:
            warnings.warn(warning, stacklevel=3)
        return not any(isinstance(warning, ConvergenceWarning) for warning in events.warnings)
