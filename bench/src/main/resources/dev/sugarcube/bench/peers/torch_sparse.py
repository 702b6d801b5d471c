"""The matrices of GpuSparse.java. PyTorch multiplies them with cuSPARSE."""

SCATTER = 0x3779B1


def sparse_product(lengths, columns):
    rows = len(lengths)
    starts = torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int()
    a = torch.sparse_csr_tensor(starts, columns.int(), operand("f32", len(columns)), (rows, rows))
    x, y = operand("f32", rows), operand("f32", rows)
    return lambda: torch.addmv(y, a, x, beta=0, out=y)


def sparse_stencil(_, log_rows):
    bits = int(log_rows) // 3
    rows = torch.arange(1 << (3 * bits), device="cuda", dtype=torch.int32)[:, None]
    signs = rows.new_tensor([-1, -1, -1, 0, 1, 1, 1])
    shifts = rows.new_tensor([2, 1, 0, 0, 0, 1, 2]) * bits
    inside = (((rows >> shifts) & ((1 << bits) - 1)) + signs) >> bits == 0
    return sparse_product(inside.sum(1), (rows + (signs << shifts))[inside])


def sparse_power_law(_, log_rows):
    count = 1 << int(log_rows)
    rows = torch.arange(count, device="cuda")
    lengths = (4.25 * (count / (rows * SCATTER % count + 1).double()) ** 0.75).long()
    entries = rows.repeat_interleave(lengths) * count
    ranks = (torch.rand(len(entries), device="cuda", dtype=torch.float64) ** 4 * (count - 1)).long()
    return sparse_product(lengths, (entries + ranks * SCATTER % count).sort().values % count)
