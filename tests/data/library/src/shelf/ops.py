import torch

from .kernels.rows import Options, scale_rows, shift_rows


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(context, rows):
        scale_rows[(rows.shape[0],)](rows, rows.stride(0), Options(rows.shape[1]).width)
        return rows


def scale(rows):
    return Scale.apply(rows)


@torch.library.custom_op("shelf::shift", mutates_args=["rows"])
def _shift(rows: torch.Tensor) -> None:
    assert rows.is_cuda
    shift_rows[(rows.shape[0],)](rows, rows.shape[1])


def shift(rows):
    torch.ops.shelf.shift(rows)
