import torch
from shelf.functions import Double
from shelf.kernels.mapped import apply


def test_double():
    apply(Double.of, torch.ones(64, device="cuda"), torch.ones(64, device="cuda"))
