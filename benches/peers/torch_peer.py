"""PyTorch peer for the speed benchmarks: the paper's fix-lambda ReLU network on binary MNIST.

Written as a PyTorch expert would: the first layer is shared across the T samples, noise is
drawn per pre-activation, Adam is fused, and --compile hands the loss to torch.compile.
With --box-muller the normals come from NumPy's SFC64 words, which is faster than torch.randn.
Once warm, it times an epoch and an evaluation for each line of its input.

    python torch_peer.py MNIST --threads 1 --compile
"""

import argparse
import math
from itertools import pairwise
from pathlib import Path

import mnist
import numpy as np
import torch
from timing import serve
from torch import Tensor

WIDTHS = [784, 100, 100, 100, 1]
BATCH = 256


def initial_means() -> list[Tensor]:
    """Weights and biases, alternating, from a normal of variance 0.05 cut at two deviations."""
    std = math.sqrt(0.05)
    shapes = [s for n, m in pairwise(WIDTHS) for s in ((m, n), (m,))]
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
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--box-muller", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)

    x, y = map(torch.from_numpy, mnist.binary(args.mnist))
    prior = initial_means()
    means = [p.clone().requires_grad_() for p in prior]
    adam = torch.optim.Adam(means, lr=0.01, fused=True)

    def objective(xb: Tensor, yb: Tensor, noise: Tensor) -> Tensor:
        return linear_loss(means, xb, yb, noise) + kl(means, prior) / len(x)

    def risk(xb: Tensor, yb: Tensor, noise: Tensor) -> Tensor:
        return linear_loss(means, xb, yb, noise)

    normals, generator = box_muller, np.random.SFC64(0)
    if args.compile:
        objective, risk, normals = (
            torch.compile(f, dynamic=False) for f in (objective, risk, normals)
        )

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

    train_epoch()
    evaluate()
    serve({"epoch": train_epoch, "evaluate": evaluate})


if __name__ == "__main__":
    main()
