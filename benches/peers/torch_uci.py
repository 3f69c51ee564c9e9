"""PyTorch peer for Monte Carlo dropout: Gal's 50-unit network on the first split of a UCI set.

Written for speed: no data loader, no modules, fused Adam with its own weight decay, one call for
each epoch's masks, and prediction in batches of draws that stay in cache. --compile hands the
loss and the draws to torch.compile. Prints one JSON object, as `uci time SET [EPOCHS]` among the
examples does. Times leave out loading, compiling and warm-up.

    CERTINET_DATA=folder python torch_uci.py concrete 4000
"""

import argparse
import json
import math
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

PRECISIONS = {"yacht": 0.5, "energy": 0.5, "concrete": 0.05, "wine": 3.0, "kin8nm": 200.0}
UNITS = 50
BATCH = 128
DROP_RATE = 0.05
LENGTH_SCALE = 0.01
DRAWS = 10_000
ROWS_AT_ONCE = 4096

Forward = Callable[[list[Tensor], Tensor, Tensor, Tensor], Tensor]
Loss = Callable[[list[Tensor], Tensor, Tensor, Tensor, Tensor], Tensor]
RANDOM = np.random.Generator(np.random.SFC64(0))


def load(name: str) -> tuple[Tensor, Tensor]:
    """The training and the test rows of the first split, with the target last."""
    folder = Path(os.environ["CERTINET_DATA"]) / "uci"
    rows = np.loadtxt(folder / f"{name}.txt", dtype=np.float32)
    test = np.loadtxt(folder / f"{name}.test-rows.txt", dtype=int)[0]
    return torch.tensor(np.delete(rows, test, axis=0)), torch.tensor(rows[test])


def masks(*shape: int) -> Tensor:
    """Zeros at the drop rate, from 16 random bits each, which is faster than torch.bernoulli."""
    count = math.prod(shape)
    words = RANDOM.bit_generator.random_raw(count // 4 + 1).view(np.uint16)[:count]
    return torch.from_numpy((words >= round(DROP_RATE * 2**16)).astype(np.float32)).view(shape)


def forward(layers: list[Tensor], x: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """The outputs under the masks of the inputs and of the hidden units."""
    hidden = torch.nn.functional.linear(x * first, layers[0], layers[1]).relu_()
    return (hidden * second) @ layers[2] + layers[3]


def half_squared_error(
    layers: list[Tensor], x: Tensor, y: Tensor, first: Tensor, second: Tensor
) -> Tensor:
    return 0.5 * torch.nn.functional.mse_loss(forward(layers, x, first, second), y)


def train(x: Tensor, y: Tensor, tau: float, epochs: int, loss: Loss) -> list[Tensor]:
    rows, inputs = x.shape
    layers = [
        torch.randn(UNITS, inputs) * math.sqrt(2 / (inputs + UNITS)),
        torch.zeros(UNITS),
        torch.randn(UNITS) * math.sqrt(2 / (UNITS + 1)),
        torch.zeros(1),
    ]
    decay = LENGTH_SCALE**2 * (1 - DROP_RATE) / (2 * rows * tau)
    optimiser = torch.optim.Adam(
        [layer.requires_grad_() for layer in layers], lr=1e-3, weight_decay=2 * decay, fused=True
    )
    for _ in range(epochs):
        order = torch.randperm(rows)
        epoch = x[order], y[order], masks(rows, inputs), masks(rows, UNITS)
        for batch in zip(*(part.split(BATCH) for part in epoch), strict=True):
            optimiser.zero_grad()
            torch.autograd.backward(loss(layers, *batch))
            optimiser.step()
    return [layer.detach() for layer in layers]


@torch.inference_mode()
def predict(
    layers: list[Tensor], x: Tensor, y: Tensor, tau: float, run: Forward
) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's mean, deviation and log-likelihood, all in standard units."""
    outputs = torch.empty(DRAWS, len(x))
    for part in outputs.split(max(1, ROWS_AT_ONCE // len(x))):
        part.copy_(run(layers, x, masks(*part.shape, x.shape[1]), masks(*part.shape, UNITS)))
    mean = outputs.mean(0)
    deviation = ((outputs - mean).square_().mean(0) + 1 / tau).sqrt()
    mixture = outputs.sub_(y).square_().mul_(-0.5 * tau).logsumexp(0)
    return mean, deviation, mixture - math.log(DRAWS) + 0.5 * math.log(tau / (2 * math.pi))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=PRECISIONS)
    parser.add_argument("epochs", type=int, nargs="?", default=4000)
    parser.add_argument("--compile", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)

    rows, test = load(arguments.set)
    centre, spread = rows.mean(0), rows.std(0)
    rows, test = (rows - centre) / spread, (test - centre) / spread
    x, y, test_x, test_y = (
        part.contiguous() for part in (rows[:, :-1], rows[:, -1], test[:, :-1], test[:, -1])
    )
    tau, scale = PRECISIONS[arguments.set], float(spread[-1])
    loss: Loss = half_squared_error
    run: Forward = forward
    if arguments.compile:
        loss, run = torch.compile(loss, dynamic=False), torch.compile(run, dynamic=False)

    predict(train(x, y, tau, 2, loss), test_x, test_y, tau, run)
    start = time.perf_counter()
    layers = train(x, y, tau, arguments.epochs, loss)
    trained = time.perf_counter()
    mean, _, log_likelihood = predict(layers, test_x, test_y, tau * scale**2, run)
    predicted = time.perf_counter()
    figures = {
        "set": arguments.set,
        "epochs": arguments.epochs,
        "draws": DRAWS,
        "train_seconds": trained - start,
        "predict_seconds": predicted - trained,
        "rmse": scale * float((mean - test_y).square().mean().sqrt()),
        "log_likelihood": float(log_likelihood.mean()) - math.log(scale),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
