"""A line that must get a warning ends in its code and some of its words."""

import cuda.tile as ct
import torch


@ct.kernel
def rows(x, out, B: ct.Constant[int]):
    zeros = ct.load(x, index=(0, 0), shape=(4, B), padding_mode=ct.PaddingMode.ZERO)
    lows = ct.load(x, index=(0, 0), shape=(4, B), padding_mode=ct.PaddingMode.NEG_INF)
    unset = ct.load(x, index=(0, 0), shape=(4, B))
    total = ct.sum(zeros, axis=1) + ct.max(lows, axis=1) + ct.sum(ct.max(zeros, axis=0) * 0)
    total += ct.max(zeros, axis=1)  # TK001 can win this maximum
    total += ct.sum(unset, axis=-1)  # TK001 48 lanes of padding hold anything
    total += ct.sum(ct.gather(x, (0, ct.arange(B, dtype=ct.int32))) + 1)  # TK001 hold 1
    ct.store(out, index=(0,), tile=total)


ct.launch(torch.cuda.current_stream(), (1,), rows, (torch.zeros(4, 80), torch.zeros(4), 128))
