"""A cuTile matrix multiply with a fused ReLU: each block makes one tile of the result."""

import cuda.tile as ct


def relu(tile):
    clipped = ct.maximum(tile, 0.0)
    return clipped


@ct.kernel
def matmul_relu(a, b, out, tile_m: ct.Constant[int], tile_n: ct.Constant[int], tile_k: ct.Constant[int]):
    row, col = ct.bid(0), ct.bid(1)
    acc = ct.zeros((tile_m, tile_n), dtype=ct.float32)
    for step in range(ct.num_tiles(a, axis=1, shape=(tile_m, tile_k))):
        a_tile = ct.load(a, index=(row, step), shape=(tile_m, tile_k), padding_mode=ct.PaddingMode.ZERO)
        b_tile = ct.load(b, index=(step, col), shape=(tile_k, tile_n), padding_mode=ct.PaddingMode.ZERO)
        acc = ct.mma(a_tile, b_tile, acc)
    result = relu(acc).astype(out.dtype)
    ct.store(out, index=(row, col), tile=result)


if __name__ == "__main__":
    import torch

    m, n, k = 1024, 1024, 512
    a = torch.randn(m, k, dtype=torch.float16, device="cuda")
    b = torch.randn(k, n, dtype=torch.float16, device="cuda")
    out = torch.empty(m, n, dtype=torch.float16, device="cuda")
    grid = (ct.cdiv(m, 128), ct.cdiv(n, 128))
    ct.launch(torch.cuda.current_stream(), grid, matmul_relu, (a, b, out, 128, 128, 64))
    torch.testing.assert_close(out, (a @ b).relu(), rtol=1e-2, atol=1e-2)
    print("matmul_relu matches PyTorch")
