"""The model of examples/Decode.java. It runs ahead of torch_peer.py, in the same script."""

DECODE_SHAPES = {"110M": (12, 768, 2048, 32000), "1M": (2, 256, 256, 512)}
DECODE_HEAD = 64


def decoder(count, model, device):
    """Returns a step and a restart. The cache is static and the position a tensor, so a graph can capture the step."""
    layer_count, width, hidden, vocabulary = DECODE_SHAPES[model]
    heads = width // DECODE_HEAD
    functional = torch.nn.functional
    where = {"device": device, "dtype": torch.float16}

    def matrix(rows, columns):
        return torch.randn(rows, columns, **where) / columns**0.5

    def gains():
        return torch.randn(width, **where)

    def norm(x, weight):
        return functional.rms_norm(x, (width,), weight, 1e-5)

    embedding, last_gains = matrix(vocabulary, width), gains()
    layers = [
        (
            (gains(), matrix(3 * width, width), matrix(width, width)),
            (gains(), matrix(2 * hidden, width), matrix(width, hidden)),
            torch.zeros(2, heads, count, DECODE_HEAD, **where),
        )
        for _ in range(layer_count)
    ]
    frequencies = 10000 ** (-torch.arange(0, DECODE_HEAD, 2, device=device) / DECODE_HEAD)
    angles = torch.outer(torch.arange(count, device=device), frequencies)
    rotations = torch.polar(torch.ones_like(angles), angles)
    masks = torch.full((count, count), -torch.inf, **where).triu(1)
    position, token, tokens = (torch.zeros(n, dtype=torch.long, device=device) for n in (1, 1, count))

    def step():
        tokens.index_copy_(0, position, token)
        x = functional.embedding(token, embedding)
        rotation, mask = rotations[position], masks[position].view(1, 1, 1, count)
        for (attend_gains, attend_in, attend_out), (feed_gains, feed_in, feed_out), cache in layers:
            qkv = functional.linear(norm(x, attend_gains), attend_in).view(3, heads, 1, DECODE_HEAD)
            pairs = qkv[:2].view(2, heads, -1, 2)
            pairs.copy_(torch.view_as_real(torch.view_as_complex(pairs.float()) * rotation))
            cache.index_copy_(2, position, qkv[1:])
            attended = functional.scaled_dot_product_attention(qkv[:1], cache[:1], cache[1:], attn_mask=mask)
            x.addmm_(attended.reshape(1, width), attend_out.T)
            gate, value = functional.linear(norm(x, feed_gains), feed_in).chunk(2, dim=1)
            x.addmm_(functional.silu(gate) * value, feed_out.T)
        torch.argmax(functional.linear(norm(x, last_gains), embedding), dim=1, out=token)
        position.add_(1)

    def restart():
        position.zero_()
        token.zero_()

    return step, restart


def decode(count, model, mode):
    step, restart = decoder(count, model, "cuda")
    with torch.inference_mode():
        step()
        if mode == "graph":
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                step()
    run = graph.replay if mode == "graph" else step

    # The graph does not keep the step's tensors alive.
    @torch.inference_mode()
    def generate(tensors=step):
        restart()
        for _ in range(count):
            run()

    return generate
