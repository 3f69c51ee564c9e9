"""PyTorch peer for one Gibbs prediction: one row a call, on one thread.

The networks are those of the `one prediction` benchmark: `paper` is 784-100-100-100-1 with one
deviation for all weights, and `auto` is 392-200-10 with one for each. Noise is drawn on the
pre-activations, variances are squared beforehand, and nothing is recorded for gradients. PyTorch
gets its features ready made and gives only the class, while certinet's time includes the
uncertainty. Prints one JSON object, in seconds a prediction.

    python torch_one_row.py [--compile]
"""

import argparse
import itertools
import json
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

NETWORKS = {"paper": ([784, 100, 100, 100, 1], True), "auto": ([392, 200, 10], False)}
CALLS, ROUNDS = 500, 11


def network(widths: list[int], shares_deviation: bool) -> Callable[[Tensor], Tensor]:
    """A plain function, since calling modules would cost more than the arithmetic."""
    layers = [
        (
            torch.randn(units, inputs) / inputs**0.5,
            torch.randn(units),
            torch.rand(units, inputs) / inputs,
            torch.ones(1) if shares_deviation else torch.rand(units),
        )
        for inputs, units in itertools.pairwise(widths)
    ]

    def predict(a: Tensor) -> Tensor:
        for index, (weight, bias, weight_variance, bias_variance) in enumerate(layers):
            a = a.relu_() if index > 0 else a
            if shares_deviation:
                variance = bias_variance + torch.dot(a, a)
            else:
                variance = torch.addmv(bias_variance, weight_variance, a * a)
            a = torch.addmv(bias, weight, a).addcmul_(variance.sqrt_(), torch.randn_like(bias))
        return a > 0 if widths[-1] == 1 else a.argmax()

    return predict


def seconds(predict: Callable[[Tensor], Tensor], row: Tensor) -> float:
    """The median over the rounds, of which the first warms up."""
    rounds = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for _ in range(CALLS):
            predict(row).item()
        rounds.append((time.perf_counter() - start) / CALLS)
    return statistics.median(rounds[1:])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--compile", action="store_true", help="try torch.compile too")
    compiles = parser.parse_args().compile
    torch.set_num_threads(1)
    torch.manual_seed(0)

    results = {}
    for name, (widths, shares_deviation) in NETWORKS.items():
        eager, row = network(widths, shares_deviation), torch.rand(widths[0])
        ways = {"eager": eager}
        if compiles:
            ways["compile"] = torch.compile(eager, dynamic=False)
        with torch.inference_mode():
            times = {way: seconds(predict, row) for way, predict in ways.items()}
        results[name] = times | {"best": min(times.values())}
    print(json.dumps({"torch": torch.__version__} | results))


if __name__ == "__main__":
    main()
