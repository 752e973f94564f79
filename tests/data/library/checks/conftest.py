import pytest
import torch


@pytest.fixture
def make_rows():
    return lambda count, width: torch.empty(count, 2 * width, device="cuda")[:, 1 : width + 1]
