import subprocess

import numpy as np
from helpers import ACCGEN
from sklearn.datasets import dump_svmlight_file


def test_a_file_of_many_pieces_scales_as_when_it_is_held_whole(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(9000, 12)).round(4) + np.arange(12)
    x[:8000, 3] = 0  # a feature that only the last piece has
    x[100:, 7] = 0  # and one that only the first has
    x[:, 9] = 5
    dump_svmlight_file(x, np.arange(9000) * 0.5, str(tmp_path / "rows"), zero_based=False)

    def scale(name, ranges, **source):
        flags = ["-y", "0", "1", "-s", tmp_path / ranges]
        return subprocess.run([ACCGEN, "scale", *flags, name], capture_output=True, check=True, **source).stdout

    assert scale(tmp_path / "rows", "streamed") == scale("-", "whole", input=(tmp_path / "rows").read_bytes())
    assert (tmp_path / "streamed").read_text() == (tmp_path / "whole").read_text()
