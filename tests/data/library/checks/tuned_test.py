import torch
from shelf.kernels.tuned import Tuned


def test_gradients():
    rows = torch.randn(512, 512, device="cuda", requires_grad=True)
    weights = torch.ones(512, device="cuda", requires_grad=True)
    (Tuned.apply(rows) * weights).sum().backward()
