"""PyTorch peer for convolution: a small Flipout network on binary MNIST, trained on fix-lambda.

It is the network of

    certinet train MNIST --positive 5,6,7,8,9 --recipe paper --layers conv8x5s2,conv16x3,pool2,64 \\
        --sampling flipout --samples 1 -o MODEL

Images are channels-last, signs come from random bits, Adam is fused, and --compile hands the loss
to torch.compile. Prints one JSON object. Times are medians and leave out loading, compiling and
warm-up.

    python torch_convolution.py MNIST --threads 1 --compile
"""

import argparse
import json
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import mnist
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear, max_pool2d

SHAPES = [(8, 1, 5, 5), (16, 8, 3, 3), (64, 400), (1, 64)]
BATCH = 256

Product = Callable[[Tensor, Tensor, Tensor], Tensor]


def load(folder: Path) -> tuple[Tensor, Tensor]:
    x, y = mnist.binary(folder)
    return torch.tensor(x.reshape(-1, 28, 28, 1)), torch.tensor(y)


def empty(shape: tuple[int, ...]) -> Tensor:
    layout = torch.channels_last if len(shape) == 4 else torch.contiguous_format
    return torch.empty(shape, memory_format=layout)


def initial_means() -> list[Tensor]:
    """Weights and biases, alternating, from a normal of variance 0.05 cut at two deviations."""
    std = math.sqrt(0.05)
    shapes = [part for shape in SHAPES for part in (shape, shape[:1])]
    return [torch.nn.init.trunc_normal_(empty(s), 0, std, -2 * std, 2 * std) for s in shapes]


def draw(rows: int) -> tuple[list[Tensor], list[Tensor]]:
    """The hidden layers' noise for the batch, and each row's signs on their inputs and outputs."""
    noise = [empty(part).normal_() for shape in SHAPES[:-1] for part in (shape, shape[:1])]
    shapes = [(rows, n, *[1] * (len(s) - 2)) for s in SHAPES[:-1] for n in (s[1], s[0])]
    sizes = [math.prod(shape) for shape in shapes]
    bits = np.unpackbits(np.frombuffer(np.random.bytes(sum(sizes) // 8 + 1), "u1"))
    signs = torch.from_numpy(bits[: sum(sizes)]).float().mul_(2).sub_(1).split(sizes)
    return noise, [part.view(shape) for part, shape in zip(signs, shapes)]


def linear_loss(
    means: list[Tensor], x: Tensor, y: Tensor, noise: list[Tensor], signs: list[Tensor]
) -> Tensor:
    """The partially aggregated estimate of the Gibbs error, with unit variances."""

    def flipout(layer: int, a: Tensor, product: Product) -> Tensor:
        weight, bias = 2 * layer, 2 * layer + 1
        shift = product(a * signs[weight], noise[weight], noise[bias]) * signs[bias]
        return torch.relu(product(a, means[weight], means[bias]) + shift)

    a = flipout(0, x.permute(0, 3, 1, 2), lambda a, w, b: conv2d(a, w, b, stride=2))
    a = max_pool2d(flipout(1, a, conv2d), 2)
    a = flipout(2, a.permute(0, 2, 3, 1).flatten(1), linear)
    mean, std = linear(a, means[-2], means[-1]).squeeze(-1), (a.square().sum(-1) + 1).sqrt()
    return (0.5 * (1 - y * torch.erf(mean / std / math.sqrt(2)))).mean()


def kl(means: list[Tensor], prior: list[Tensor]) -> Tensor:
    return 0.5 * torch.stack([(q - p).square().sum() for q, p in zip(means, prior)]).sum()


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    np.random.seed(0)

    x, y = load(args.mnist)
    prior = initial_means()
    means = [p.clone().requires_grad_() for p in prior]
    adam = torch.optim.Adam(means, lr=0.01, fused=True)
    risk = torch.compile(linear_loss, dynamic=False) if args.compile else linear_loss

    def train_epoch() -> None:
        for rows in torch.randperm(len(x)).split(BATCH):
            adam.zero_grad()
            loss = risk(means, x[rows], y[rows], *draw(len(rows)))
            (loss + kl(means, prior) / len(x)).backward()
            adam.step()

    @torch.no_grad()
    def evaluate() -> float:
        batches = zip(x.split(BATCH), y.split(BATCH))
        return sum(risk(means, a, b, *draw(len(a))).item() * len(a) for a, b in batches) / len(x)

    results = {
        "epoch_seconds": median_seconds(train_epoch, args.epochs),
        "evaluate_seconds": median_seconds(evaluate, 1),
        "train_error": evaluate(),
        "kl": kl(means, prior).item(),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
