"""Times a PyTorch operation as Timing.java times ours, and prints each round's seconds per launch.

Arguments: operation, length, launches per round, warm-up rounds, rounds.
"""

import sys
import time

UNAVAILABLE = 3


def unavailable(reason):
    print(f"PyTorch is not measured: {reason}", file=sys.stderr)
    sys.exit(UNAVAILABLE)


try:
    import torch
except ImportError as error:
    unavailable(error)
if not torch.cuda.is_available():
    unavailable("it finds no CUDA device")

length, launches, warm_up_rounds, rounds = map(int, sys.argv[2:])
x = torch.empty(length, device="cuda").uniform_(-4, 4)
y = torch.empty(length, device="cuda").uniform_(-4, 4)
launch = {
    "saxpy": lambda: y.add_(x, alpha=1.7),
    "gelu": lambda: torch.nn.functional.gelu(x, approximate="none"),
}[sys.argv[1]]


def time_round():
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(launches):
        launch()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / launches


print(f"{sys.argv[1]}: the peer is PyTorch {torch.__version__} on {torch.cuda.get_device_name()}", file=sys.stderr)
seconds = [time_round() for _ in range(warm_up_rounds + rounds)]
print(*seconds[warm_up_rounds:], sep="\n")
