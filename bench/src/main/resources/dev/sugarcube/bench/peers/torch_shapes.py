"""The shapes benchmark's work, timed in graphs as GraphTiming.java times ours. It runs as a part of torch_peer.py."""

SHAPE_ROUND_SECONDS = 0.003
SHAPE_GRAPH_SECONDS = 0.0005
SHAPE_MAX_CALLS = 32


def shape_product(format, batch, rows, depth, columns, order):
    torch.backends.cuda.matmul.allow_tf32 = format == "tf32"
    outer = [] if batch == 1 else [batch]
    a = operand(format, *outer, depth, rows).mT if order[0] == "t" else operand(format, *outer, rows, depth)
    b = operand(format, *outer, columns, depth).mT if order[1] == "t" else operand(format, *outer, depth, columns)
    return lambda: a @ b


def shape_attention(format, mask, batch, heads, shared, queries, keys, size):
    torch.backends.cuda.matmul.allow_tf32 = False
    q = operand(format, batch, heads, queries, size)
    k, v = (operand(format, batch, shared, keys, size) for _ in range(2))
    attend = torch.nn.functional.scaled_dot_product_attention
    return lambda: attend(q, k, v, is_causal=mask == "causal", enable_gqa=heads != shared)


def shape_lines(kind, format, outer, length, inner):
    x = operand(format, outer, length, inner).squeeze(2)
    weight = operand(format, length)
    functional = torch.nn.functional
    return {
        "softmax": lambda: torch.softmax(x, 1),
        "layer_norm": lambda: functional.layer_norm(x, (length,), weight, weight, 1e-5),
        "rms_norm": lambda: functional.rms_norm(x, (length,), weight, 1e-5),
        "sum": lambda: x.sum(1),
        "max": lambda: x.amax(1),
        "arg_max": lambda: x.argmax(1),
    }[kind]


def shape_transpose(format, batch, rows, columns):
    x, y = operand(format, batch, rows, columns), operand(format, batch, columns, rows)
    return lambda: y.copy_(x.mT)


def shape_elements(kind, format, rows, columns):
    x, out = operand(format, rows, columns), operand(format, rows, columns)
    if kind in ("add_row", "add_row_2d"):
        row = operand(format, columns)
        return lambda: torch.add(x, row, out=out)
    if kind == "scale_rows_2d":
        column = operand(format, rows, 1)
        return lambda: torch.mul(x, column, out=out)
    if kind == "outer_sum_2d":
        row, column = operand(format, columns), operand(format, rows, 1)
        return lambda: torch.add(column, row, out=out)
    if kind == "add_transposed_2d":
        turned = operand(format, columns, rows).t()
        return lambda: torch.add(x, turned, out=out)
    wide = operand(format, rows, 2 * columns)
    if kind == "every_other":
        return lambda: torch.mul(wide[:, ::2], 2, out=out)
    return lambda: torch.mul(wide[:, :columns], wide[:, columns:], out=out)


def shape_selection(rows, length, k):
    x = operand("f32", rows, length)
    return (lambda: x.sort(dim=1, descending=True, stable=True)) if k == length else (lambda: x.topk(k, dim=1))


def shape_doubles(kind, length):
    x, y = (operand("f64", length) for _ in range(2))
    if kind not in ("asin", "acos"):
        x, y = 4 * x + 4.5, 4 * y + 4.5
    function = getattr(torch, kind)
    return (lambda: function(x, y)) if kind in ("pow", "atan2") else (lambda: function(x))


def images(format, order, count, channels, side):
    if order == "channels_last":
        return operand(format, count, side, side, channels).permute(0, 3, 1, 2)
    return operand(format, count, channels, side, side)


def shape_convolution(result, format, order, count, channels, side, filters, taps, stride, groups):
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    x = images(format, order, count, channels, side)
    weights = images(format, order, filters, channels // groups, taps)
    options = [stride] * 2, [taps // 2] * 2, [1, 1], False, [0, 0], groups
    if result == "output":
        return lambda: torch.ops.aten.convolution(x, weights, None, *options)
    gradient = images(format, order, count, filters, (side - 1) // stride + 1)
    wanted = [result == "input_gradient", result == "weights_gradient", False]
    return lambda: torch.ops.aten.convolution_backward(gradient, x, weights, None, *options, wanted)


def shape_resampling(kind, format, order, count, channels, side):
    x = images(format, order, count, channels, side)
    functional = torch.nn.functional
    return {
        "max_pool": lambda: functional.max_pool2d(x, 3, 2, 1),
        "average_pool": lambda: functional.avg_pool2d(x, 3, 2, 1),
        "nearest": lambda: functional.interpolate(x, 2 * side, mode="nearest"),
        "linear": lambda: functional.interpolate(x, 2 * side, mode="bilinear"),
    }[kind]


SHAPES = {
    "convolution": shape_convolution,
    "resampling": shape_resampling,
    "product": shape_product,
    "attention": shape_attention,
    "lines": shape_lines,
    "transpose": shape_transpose,
    "elements": shape_elements,
    "doubles": shape_doubles,
    "selection": shape_selection,
    "sort": lambda length: sort(0, length),
    "scan": lambda length: prefix_sum(0, length),
}


def graph_of(call, calls):
    """Unlike torch.cuda.graph, it does not collect garbage, which would take longer than the timing."""
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    for _ in range(calls):
        call()
    graph.capture_end()
    graph.replay()
    return graph


def time_shape(name, *parameters, rounds, streams=[]):
    if not streams:
        streams.append(torch.cuda.Stream())
    with torch.cuda.stream(streams[0]):
        call = SHAPES[name](*(int(word) if word.isdigit() else word for word in parameters))
        call()
        rough = time_round(graph_of(call, 1).replay, 2)
        calls = max(1, min(SHAPE_MAX_CALLS, round(SHAPE_GRAPH_SECONDS / rough)))
        replay = graph_of(call, calls).replay
        replays = max(2, round(SHAPE_ROUND_SECONDS / time_round(replay, 1)))
        return [time_round(replay, replays) / calls for _ in range(rounds)]
