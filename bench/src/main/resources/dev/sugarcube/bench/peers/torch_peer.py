"""Times PyTorch operations as Timing.java times ours.

It prints a line that names the peer, then answers each line of input with a line of each round's seconds per launch.
A line of input is: operation, size, launches per round, warm-up rounds, rounds. An operation's further parameters
follow its name, each after a colon.
"""

import math
import random
import sys
import time

UNAVAILABLE = 3
CHAIN_LENGTH = 64
MAX_EMPTY_LENGTH = 4096
EMPTY_STEPS = 1000
ROW_WIDTH = 4096
BINS = 256


def unavailable(reason):
    print(f"PyTorch is not measured: {reason}", file=sys.stderr)
    sys.exit(UNAVAILABLE)


try:
    import torch
except ImportError as error:
    unavailable(error)
if not torch.cuda.is_available():
    unavailable("it finds no CUDA device")


def floats(length, **where):
    return torch.empty(length, **where).uniform_(-4, 4)


def saxpy(length):
    x, y = floats(length, device="cuda"), floats(length, device="cuda")
    return lambda: y.add_(x, alpha=1.7)


def gelu(length):
    x = floats(length, device="cuda")
    return lambda: torch.nn.functional.gelu(x, approximate="none")


def fused(length):
    x = floats(length, device="cuda")
    steps = torch.compile(lambda v: torch.tanh(torch.relu(v * 1.7 + 0.5)) * v)
    steps(x)
    return lambda: steps(x)


def chain(kernels):
    a, b = floats(CHAIN_LENGTH, device="cuda"), floats(CHAIN_LENGTH, device="cuda")

    def launch():
        for _ in range(kernels // 2):
            torch.add(a, 1.0, out=b)
            torch.add(b, 1.0, out=a)

    return launch


def graph_chain(kernels):
    launch = chain(kernels)
    launch()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        launch()
    # The graph does not keep the chain's tensors alive.
    return lambda tensors=launch: graph.replay()


def empty(live):
    device = torch.device("cuda")
    lengths = [random.randint(1, MAX_EMPTY_LENGTH) for _ in range(EMPTY_STEPS)]
    kept = [torch.empty(random.randint(1, MAX_EMPTY_LENGTH), device=device) for _ in range(2 * live)][1::2]

    def launch(tensors=kept):
        for length in lengths:
            torch.empty(length, device=device)

    return launch


def transfer(length, pinned, up):
    host, device = floats(length, pin_memory=pinned), floats(length, device="cuda")
    return (lambda: device.copy_(host)) if up else (lambda: host.copy_(device))


def operand(format, *shape):
    dtype = {"f16": torch.float16, "bf16": torch.bfloat16, "f64": torch.float64}.get(format, torch.float32)
    return torch.empty([int(size) for size in shape], device="cuda", dtype=dtype).uniform_(-1, 1)


def matmul(_, format, rows, depth, columns):
    if format == "i8":
        a, b = ((operand("f32", size, depth) * 128).to(torch.int8) for size in (rows, columns))
        return lambda: torch._int_mm(a, b.t())
    if format.startswith("e4m3"):
        a, b = (operand("f32", size, depth).to(torch.float8_e4m3fn) for size in (rows, columns))
        one, fast = torch.ones((), device="cuda"), format == "e4m3-fast"
        return lambda: torch._scaled_mm(a, b.t(), one, one, out_dtype=torch.bfloat16, use_fast_accum=fast)
    torch.backends.cuda.matmul.allow_tf32 = format == "tf32"
    a, b = operand(format, rows, depth), operand(format, depth, columns)
    return lambda: a @ b


def attention(_, kind, batch, heads, queries, keys, size):
    q, k, v = (operand("f16", batch, heads, length, size) for length in (queries, keys, keys))
    if kind in ("window", "bias"):
        return flex_attention(kind, q, k, v)
    return lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=kind == "causal")


def flex_attention(kind, q, k, v):
    from torch.nn.attention import flex_attention as flex

    heads, length = q.shape[1:3]
    if kind == "window":
        window = math.ceil(length / 4)
        mask = flex.create_block_mask(lambda b, h, i, j: (j <= i) & (i - j < window), None, None, length, length)
        options = {"block_mask": mask}
    else:
        slopes = torch.exp2(-8.0 * torch.arange(1, heads + 1, device="cuda") / heads)
        options = {"score_mod": lambda score, b, h, i, j: score + slopes[h] * (j - i)}
    compiled = torch.compile(flex.flex_attention, dynamic=False)
    compiled(q, k, v, **options)
    return lambda: compiled(q, k, v, **options)


def attention_backward(_, *shape):
    inputs = [operand("f16", *shape).requires_grad_() for _ in range(3)]
    out = torch.nn.functional.scaled_dot_product_attention(*inputs)
    change = operand("f16", *shape)
    return lambda: torch.autograd.grad(out, inputs, change, retain_graph=True)


def total(_, length):
    return operand("f32", length).sum


def prefix_sum(_, length):
    x, y = operand("f32", length), operand("f32", length)
    return lambda: torch.cumsum(x, 0, out=y)


def softmax(_, length):
    rows = operand("f32", length).view(-1, ROW_WIDTH)
    return lambda: torch.softmax(rows, 1)


def layer_norm(_, length):
    rows, weight = operand("f32", length).view(-1, ROW_WIDTH), operand("f32", ROW_WIDTH)
    return lambda: torch.nn.functional.layer_norm(rows, (ROW_WIDTH,), weight, weight)


def transpose(_, length):
    side = math.isqrt(int(length))
    x, y = operand("f32", side, side), operand("f32", side, side)
    return lambda: y.copy_(x.t())


def fft(_, kind, batch, length):
    batch, length = int(batch), int(length)
    if kind == "spectrogram":
        hop = length // 4
        frames, window = operand("f32", (batch - 1) * hop + length).unfold(0, length, hop), operand("f32", length)
        return lambda: torch.fft.rfft(frames * window).abs().square_()
    if kind == "squares":
        squares = torch.view_as_complex(operand("f32", batch, length, length, 2))
        return lambda: torch.fft.fft2(squares)
    lines = torch.view_as_complex(operand("f32", batch, length, 2))
    return lambda: torch.fft.fft(lines)


def histogram(_, length):
    values = torch.randint(0, BINS, (int(length),), device="cuda", dtype=torch.int32)
    return lambda: torch.bincount(values, minlength=BINS)


def sort(_, length):
    return operand("f32", length).sort


OPERATIONS = {
    "sum": total,
    "prefix-sum": prefix_sum,
    "softmax": softmax,
    "layer-norm": layer_norm,
    "transpose": transpose,
    "fft": fft,
    "histogram": histogram,
    "sort-with-indices": sort,
    "matmul": matmul,
    "attention": attention,
    "attention-backward": attention_backward,
    "sparse-stencil": sparse_stencil,
    "sparse-power-law": sparse_power_law,
    "saxpy": saxpy,
    "gelu": gelu,
    "fused": fused,
    "chain": chain,
    "graph-chain": graph_chain,
    "decode": decode,
    "empty": empty,
    "pageable-up": lambda length: transfer(length, pinned=False, up=True),
    "pageable-down": lambda length: transfer(length, pinned=False, up=False),
    "pinned-up": lambda length: transfer(length, pinned=True, up=True),
    "pinned-down": lambda length: transfer(length, pinned=True, up=False),
}


def time_round(launch, launches):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(launches):
        launch()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / launches


def time_rounds(operation, size, launches, warm_up_rounds, rounds):
    name, *parameters = operation.split(":")
    if name == "shape":
        return time_shape(*parameters, rounds=rounds)
    launch = OPERATIONS[name](size, *parameters)
    return [time_round(launch, launches) for _ in range(warm_up_rounds + rounds)][warm_up_rounds:]


print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
for request in sys.stdin:
    name, *numbers = request.split()
    seconds = time_rounds(name, *map(int, numbers))
    # Sugarcube's next row needs the device's memory.
    torch.cuda.empty_cache()
    print(*seconds)
