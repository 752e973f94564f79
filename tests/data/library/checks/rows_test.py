import pytest
import shelf
import torch


@pytest.mark.parametrize("repeat", range(500))
@pytest.mark.parametrize(("count", "width"), [(2, 4), (4096, 1024), (8, 16)])
def test_scale(make_rows, count, width, repeat):
    rows = make_rows(count, width)
    torch.testing.assert_close(shelf.scale(rows), rows * 2)


def test_shift():
    shelf.shift(torch.empty(512, 256, device="cuda"))
