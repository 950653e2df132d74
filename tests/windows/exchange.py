"""accgen.exe beside the Linux build. tests/windows/run runs this."""

import gzip
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from helpers import ACCGEN, ROOT, accgen, blobs, refusal, run, save, write

LINUX, SENSORS = ROOT / "build" / "accgen", ROOT / "examples" / "sensors"


@pytest.mark.parametrize("flags", ["", "--method none -b 1", "-t 0", "-s 3 --label heat"])
@pytest.mark.parametrize("trainer", [ACCGEN, LINUX], ids=["windows", "linux"])
def test_a_model_of_either_system_gives_the_same_answers_on_both(trainer, flags):
    run(trainer, "train", *flags.split(), SENSORS / "old.csv", "model")
    windows, linux = (run(each, "predict", "-q", SENSORS / "test.csv", "model").stdout for each in (ACCGEN, LINUX))
    if "-s" in flags:
        assert list(map(float, windows.split()[1:])) == pytest.approx(list(map(float, linux.split()[1:])))
    else:
        assert windows == linux


def test_a_table_with_crlf_in_a_folder_with_accents_and_spaces():
    folder = Path("données de l'été 日本")
    (folder / "modèles").mkdir(parents=True)
    text = (SENSORS / "old.csv").read_text().replace("label", "état").replace("worn", "usé")
    (folder / "pompes.csv").write_bytes(text.replace("\n", "\r\n").encode())
    drive = "Z:" + str(folder.resolve()).replace("/", "\\")
    for _ in range(2):  # the second replaces the first
        accgen("train", "--label", "état", f"{drive}\\pompes.csv", f"{folder}\\modèles\\première.model")
    assert [path.name for path in (folder / "modèles").iterdir()] == ["première.model"]
    log = accgen("train", "--from", f"{drive}\\modèles\\", folder / "pompes.csv", "model").stderr
    assert "source première.model" in log
    accgen("predict", folder / "pompes.csv", "model", f"{drive}\\résultat.csv")
    assert (folder / "résultat.csv").read_text() == run(LINUX, "predict", "-q", folder / "pompes.csv", "model").stdout
    assert "is an input" in refusal("predict", folder / "pompes.csv", "model", f"{drive}\\POMPES.CSV")


def test_standard_input_and_output_carry_bytes():
    packed = gzip.compress(Path(save("data", *blobs(0, rows=600))).read_bytes())
    assert b"\x1a" in packed  # which ends a file in text mode
    windows, linux = (
        subprocess.run([each, "scale", "-"], input=packed, capture_output=True, check=True).stdout
        for each in (ACCGEN, LINUX)
    )
    assert windows == linux


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16", "iso-8859-15"])
def test_encodings_and_dates_are_read_as_on_linux(encoding):
    rows = (f"{day} Mar 2024 1:{day:02} PM;{day % 7},5 €;{'usé' if day % 2 else 'œuf'}\r\n" for day in range(1, 30))
    Path("rows.csv").write_bytes(("jour;prix;label\r\n" + "".join(rows)).encode(encoding))
    for each, model in ((ACCGEN, "windows"), (LINUX, "linux")):
        assert "as dates" in run(each, "train", "--method", "none", "--encoding", encoding, "rows.csv", model).stderr
    assert Path("windows").read_bytes() == Path("linux").read_bytes()


@pytest.mark.parametrize("redirection", [">>data", "2>>data"])
def test_no_stream_is_appended_to_an_input(redirection):
    before = Path(save("data", *blobs(0))).read_text()
    run("wine", "cmd", "/c", f"Z:{ACCGEN}.exe train data model {redirection}".replace("/", "\\"), code=1)
    assert Path("data").read_text() == before
    run("wine", "cmd", "/c", f"Z:{ACCGEN}.exe train data model {redirection}.log".replace("/", "\\"))


@pytest.mark.parametrize("output", ["at 12:30.model", "why?.model", "no-folder\\model"])
def test_the_output_is_tried_before_the_data_is_read(output):
    assert "can't save" in refusal("train", write("data", "1 1:broken"), output)
    assert os.listdir() == ["data"]


def test_the_dll_exports_only_the_public_header():
    listing = run("x86_64-w64-mingw32-objdump", "-p", ACCGEN.with_name("libaccgen.dll")).stdout
    names = re.findall(r"^\t\[ *\d+\] (\w+)$", listing, re.MULTILINE)
    header = (ROOT / "include" / "accgen.h").read_text()
    assert sorted(names) == sorted(re.findall(r"^ACCGEN_API [^(]*?(\w+)\(", header, re.MULTILINE))


def test_the_zip_runs_by_itself():
    [archive] = (ROOT / "build" / "windows" / "dist").glob("*.zip")
    zipfile.ZipFile(archive).extractall()
    shutil.move(archive.stem, "Program Files")
    assert run("wine", "Program Files/accgen.exe", "--version").stdout == run(LINUX, "--version").stdout
    inside = ["-IProgram Files", "-LProgram Files", "-o", "Program Files/example.exe"]
    run("x86_64-w64-mingw32-gcc", ROOT / "examples" / "transfer.c", *inside, "-laccgen")
    assert "is class 2" in run("wine", "Program Files/example.exe").stdout
