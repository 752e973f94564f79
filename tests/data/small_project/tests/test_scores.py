import pytest
from attend import scaled_scores


@pytest.mark.parametrize("length", [256, 1024])
def test_scores(length):
    assert scaled_scores(length)
