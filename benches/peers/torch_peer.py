"""PyTorch peer for the speed benchmarks: the paper's fix-lambda ReLU network on binary MNIST.

Written as a PyTorch expert would: the first layer is shared across the T samples, noise is
drawn per pre-activation, Adam is fused, and --compile hands the loss to torch.compile.
With --box-muller the normals come from NumPy's SFC64 words, which is faster than torch.randn.
Prints one JSON object. Times are medians and leave out loading, compiling and warm-up.

    python torch_peer.py MNIST --threads 1 --compile
"""

import argparse
import gzip
import json
import math
import statistics
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

WIDTHS = [784, 100, 100, 100, 1]
BATCH = 256


def load(folder: Path) -> tuple[Tensor, Tensor]:
    """The training images scaled to [0, 1], and labels -1 for digits 0-4, +1 for 5-9."""
    images = np.frombuffer(gzip.open(folder / "train-images-idx3-ubyte.gz").read(), "u1", offset=16)
    labels = np.frombuffer(gzip.open(folder / "train-labels-idx1-ubyte.gz").read(), "u1", offset=8)
    x = torch.tensor(images.reshape(-1, 784) / 255, dtype=torch.float32)
    return x, torch.tensor(np.where(labels < 5, -1, 1), dtype=torch.float32)


def initial_means() -> list[Tensor]:
    """Weights and biases, alternating, from a normal of variance 0.05 cut at two deviations."""
    std = math.sqrt(0.05)
    shapes = [s for n, m in zip(WIDTHS, WIDTHS[1:]) for s in ((m, n), (m,))]
    return [torch.nn.init.trunc_normal_(torch.empty(s), 0, std, -2 * std, 2 * std) for s in shapes]


def moments(a: Tensor, w: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Mean and deviation of the pre-activations under unit-variance weights and bias."""
    return torch.nn.functional.linear(a, w, b), (a.square().sum(-1, keepdim=True) + 1).sqrt()


def linear_loss(means: list[Tensor], x: Tensor, y: Tensor, noise: Tensor) -> Tensor:
    """The partially aggregated estimate of the Gibbs error; noise is [layer, T, row, unit]."""
    a = x
    for layer, eps in enumerate(noise):
        mean, std = moments(a, means[2 * layer], means[2 * layer + 1])
        a = torch.relu(mean + std * eps)
    mean, std = moments(a, means[-2], means[-1])
    return (0.5 * (1 - y * torch.erf(mean / std / math.sqrt(2)).squeeze(-1))).mean()


def box_muller(words: Tensor) -> Tensor:
    """Two normals from each pair of 24-bit uniforms; words is [2, layer, T / 2, row, unit]."""
    uniforms = ((words & 0xFFFFFF) + 1).float() / 2**24
    radius, angle = (-2 * uniforms[0].log()).sqrt(), 2 * math.pi * uniforms[1]
    return torch.cat([radius * angle.cos(), radius * angle.sin()], 1)


def kl(means: list[Tensor], prior: list[Tensor]) -> Tensor:
    return 0.5 * torch.stack([(q - p).square().sum() for q, p in zip(means, prior)]).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--box-muller", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)

    x, y = load(args.mnist)
    prior = initial_means()
    means = [p.clone().requires_grad_() for p in prior]
    adam = torch.optim.Adam(means, lr=0.01, fused=True)

    def objective(xb: Tensor, yb: Tensor, noise: Tensor) -> Tensor:
        return linear_loss(means, xb, yb, noise) + kl(means, prior) / len(x)

    def risk(xb: Tensor, yb: Tensor, noise: Tensor) -> Tensor:
        return linear_loss(means, xb, yb, noise)

    normals, generator = box_muller, np.random.SFC64(0)
    if args.compile:
        objective, risk, normals = (torch.compile(f, dynamic=False) for f in (objective, risk, normals))

    def draw(rows: int) -> Tensor:
        # Outside the compiled graph: its generator is slower on the CPU than either of these.
        layers, width = len(WIDTHS) - 2, WIDTHS[1]
        if not args.box_muller:
            return torch.randn(layers, args.samples, rows, width)
        words = generator.random_raw(layers * args.samples // 2 * rows * width).view(np.int32)
        return normals(torch.from_numpy(words).view(2, layers, args.samples // 2, rows, width))

    def train_epoch() -> None:
        for rows in torch.randperm(len(x)).split(BATCH):
            adam.zero_grad()
            objective(x[rows], y[rows], draw(len(rows))).backward()
            adam.step()

    @torch.no_grad()
    def evaluate() -> float:
        batches = zip(x.split(BATCH), y.split(BATCH))
        return sum(risk(xb, yb, draw(len(xb))).item() * len(xb) for xb, yb in batches) / len(x)

    def median_seconds(work, repeats: int) -> float:
        work()
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    print(json.dumps({
        "epoch_seconds": median_seconds(train_epoch, args.epochs),
        "evaluate_seconds": median_seconds(evaluate, 3),
        "train_error": evaluate(),
        "kl": kl(means, prior).item(),
    }))


if __name__ == "__main__":
    main()
