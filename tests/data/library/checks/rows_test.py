import pytest
import shelf
import torch


@pytest.mark.parametrize("more", range(500))
@pytest.mark.parametrize(("count", "width"), [(2, 4), (4096, 1024), (8, 16)])
def test_scale(make_rows, count, width, more):
    rows = make_rows(count + more, width)
    torch.testing.assert_close(shelf.scale(rows), rows * 2)


def test_shift():
    shelf.shift(torch.empty(512, 256, device="cuda"))
