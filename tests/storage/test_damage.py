from collections import Counter

import pytest

from tests.storage.damaging import MAKERS, make, try_one


@pytest.mark.filterwarnings("ignore:The chains have not mixed")
@pytest.mark.parametrize("kind", MAKERS)
def test_a_damaged_file_is_refused_or_can_be_used(kind, tmp_path):
    whole = make(kind, tmp_path / "whole")
    ends = Counter(try_one(kind, whole, tmp_path, seed) for seed in range(24))
    assert ends.keys() == {"refused", "used"}
