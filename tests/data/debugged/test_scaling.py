import torch
from scaling import scaled


def test_is_not_the_one():
    raise AssertionError("only the chosen test may run")


class TestScale:
    def test_triples(self):
        x = torch.arange(256.0, device="cuda")
        torch.testing.assert_close(scaled(x, 3.0), x * 3)
