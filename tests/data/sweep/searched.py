"""cuTile's search for a tile."""

import cuda.tile as ct
import torch


@ct.kernel
def double(x, tile: ct.Constant[int]):
    ct.store(x, index=(ct.bid(0),), tile=ct.load(x, index=(ct.bid(0),), shape=(tile,)) * 2)


if __name__ == "__main__":
    stream, spare, values = torch.cuda.current_stream(), *torch.ones(2, 256, device="cuda").unbind()
    found = ct.tune.exhaustive_search([64, 32], stream, lambda size: (256 // size,), double, lambda size: (spare, size))
    ct.launch(stream, (256 // found.best.config,), double, (values, found.best.config))
    assert values.sum().item() == 512
