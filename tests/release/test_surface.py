"""A program written against a release keeps working. The files beside this one describe each, and never change."""

import json
import pickle
import re
import subprocess
from pathlib import Path

import pytest
import surface
from helpers import ACCGEN, ROOT, accgen, run

HERE = Path(__file__).parent

# CHANGELOG.md has the upgrade step for each.
CHANGED_OPTIONS, CHANGED_ARGUMENTS = {"keep", "blend", "svm_share"}, {"KEYWORD_ONLY keep False"}
REMOVED = "accgen_refit", "accgen_refit_sums", "sample_of"


@pytest.fixture(params=sorted(HERE.glob("*.json")), ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_text())


def test_c_calls_link_with_the_same_types_and_constants(release):
    """C refuses a second declaration of another type."""
    calls = {re.search(r"(accgen_\w+)\(", call)[1]: call for call in release["calls"]}
    names = [name for name in calls if name not in REMOVED]
    lines = [
        "#include <accgen.h>",
        f"void (*const CALLS[])(void) = {{{', '.join(f'(void (*)(void)){name}' for name in names)}}};",
        *(calls[name] for name in names),
        *(f'_Static_assert({name} == {value}, "{name}");' for name, value in release["constants"].items()),
        '_Static_assert(sizeof(accgen_error) == 512, "accgen_error");',
        "typedef int (*accgen_listener)(const accgen_event *, void *);",
        "int main(void) { return !CALLS[0]; }",
    ]
    Path("user.c").write_text("\n".join(lines) + "\n")
    for library in ("libaccgen.so", "libaccgen.a"):
        run("cc", "-std=c11", f"-I{ROOT}/include", "user.c", ROOT / "build" / library, "-lz", "-lm", "-pthread")


def test_options_keep_their_names_choices_and_defaults(release):
    now = surface.options(ROOT)
    for name in release["options"].keys() - REMOVED:
        old = release["options"][name]
        assert set(old["choices"]) <= set(now[name]["choices"]), name
        is_rule = " " in old["default"]  # which may be reworded
        assert now[name]["default"] == old["default"] or is_rule or name in CHANGED_OPTIONS, name


def test_flags_are_still_listed_and_taken(release):
    now = surface.flags(ACCGEN)
    for command, flags in release["flags"].items():
        assert set(flags) <= set(now[command])
        for flag in flags:
            done = subprocess.run([ACCGEN, command, flag, "1", "1"], capture_output=True, text=True)
            assert "Unknown option" not in done.stderr
    for command in ("train", "predict", "scale"):
        assert run(f"{ACCGEN}-{command}", "--help").stdout == accgen(command, "--help").stdout


def test_reports_keep_their_cells(release):
    now = surface.cells(ACCGEN)
    for report, cells in release["cells"].items():
        assert cells.items() <= now[report].items()


def test_python_keeps_its_names_and_arguments(release):
    now = surface.python()
    for name, old in release["python"].items():
        positional = [each for each in old if each.startswith("POSITIONAL")]
        assert now[name][: len(positional)] == positional, name
        assert set(old) - CHANGED_ARGUMENTS <= set(now[name]), name
        assert all(len(each.split()) > 2 or each.startswith("VAR_") for each in set(now[name]) - set(old)), name
    assert set(release["attributes"]) <= set(surface.attributes())


@pytest.mark.parametrize("path", sorted(HERE.glob("*.pickle")), ids=lambda path: path.stem)
@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_pickled_estimator_predicts_and_fits_again(path):
    model, x, labels, probabilities = pickle.loads(path.read_bytes())
    assert model.predict(x).tolist() == labels
    assert model.predict_proba(x).ravel().tolist() == pytest.approx(probabilities, abs=1e-4)
    if path.stem != "73c52ee":  # that release's auto was a sum of terms already
        assert model.dual_coef_.shape == (2, len(model.support_vectors_))
    assert model.fit(x, labels).predict(x).tolist() == labels
