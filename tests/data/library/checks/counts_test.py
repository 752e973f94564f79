import pytest
import torch
from shelf.kernels.counts import clear_if_any


@pytest.mark.skip(reason="slow")
def test_clear():
    clear_if_any(torch.empty(64, device="cuda"))
