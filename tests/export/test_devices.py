"""The C header on microcontrollers."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, labels_of, run, save

STRICT = "-Os", "-Wall", "-Wextra", "-Werror"
# The simulator prints what goes to the serial port, and ends when the chip sleeps for good.
AVR_MAIN = """
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include "model.h"
static const float rows[][model_FEATURES] PROGMEM = {%s};
static void put(int letter) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (unsigned char)letter;
}
int main(void) {
    float x[model_FEATURES];
    UCSR0B = _BV(TXEN0);
    put('=');
    for (unsigned r = 0; r < sizeof rows / sizeof *rows; r++) {
        memcpy_P(x, rows[r], sizeof x);
        put(*model_labels[model_predict(x)]);
    }
    put('\\n');
    cli();
    sleep_mode();
}
"""


def export(features, vectors, *flags):
    """Returns the bytes of flash and RAM that the command names."""
    x, y = blobs(0, rows=900, features=features, spread=features / 8)
    accgen("train", "--method", "auto", "--max-vectors", vectors, *flags, save("data", x, y), "model")
    log = accgen("export", "--to", "c", "--float32", "model", "model.h").stdout
    return [int(size) for size in re.findall(r"(\d+) bytes", log)]


def sections(tool):
    text, data, bss = map(int, run(tool, "a.out").stdout.splitlines()[1].split()[:3])
    return text, data + bss


@pytest.mark.parametrize(("chip", "features", "scale"), [("atmega328p", 16, "log"), ("atmega1284p", 100, "unit")])
def test_an_avr_predicts_as_the_command_does_with_the_arrays_in_flash(chip, features, scale):
    flash, _ = export(features, 100, "--scale", scale)
    x, y = blobs(1, rows=20, features=features, spread=features / 8)
    Path("main.c").write_text(AVR_MAIN % ",".join("{" + ",".join(map(str, row)) + "}" for row in x))
    run("avr-g++", f"-mmcu={chip}", *STRICT, "-x", "c++", "-std=c++11", "-c", "main.c")
    run("avr-gcc", f"-mmcu={chip}", *STRICT, "-std=gnu99", "main.c", "-lm")
    text, data = sections("avr-size")
    assert flash < text - 4 * x.size < flash + 6000
    assert data < 100
    done = run("simavr", "-m", chip, "-f", 16000000, "a.out")
    answers = re.search(r"=(\d+)", done.stdout + done.stderr)[1]
    assert list(map(int, answers)) == labels_of(save("test", x, y), "model")


def test_a_cortex_m_holds_the_arrays_in_flash():
    flash, ram = export(128, 80)
    Path("main.c").write_text(
        '#include "model.h"\nfloat x[model_FEATURES];\nint main(void) { return model_predict(x); }\n'
    )
    target = "-mcpu=cortex-m4", "-mthumb", "--specs=nano.specs", "--specs=nosys.specs", "-Wl,--gc-sections"
    run("arm-none-eabi-gcc", *target, *STRICT, "main.c", "-lm")
    text, data = sections("arm-none-eabi-size")
    assert flash < text < min(flash + 8000, 65536)
    assert data < ram


def test_a_model_too_large_for_an_avr_says_so():
    export(128, 200)
    assert "--max-vectors" in run("avr-gcc", "-mmcu=atmega2560", "-c", "model.h", code=1).stderr


def test_large_whole_numbers_do_not_narrow_in_cpp():
    x, y = blobs(0)
    accgen("train", "-g", 1e-33, save("data", np.round(x * 1e16), y), "model")
    accgen("export", "--to", "c", "model", "model.h")
    run("g++", *STRICT, "-x", "c++", "-fsyntax-only", "model.h")
