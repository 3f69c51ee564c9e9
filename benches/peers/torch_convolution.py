"""PyTorch peer for convolution: a network with fixed weights on MNIST, trained on cross-entropy.

It is the network of

    certinet train MNIST --features raw --layers conv16x5,pool2,conv32x3,pool2,conv48x3,64 \\
        --weights fixed --batch 128 -o MODEL

Images are channels-last, pooling comes before the ReLU, Adam is fused, and --compile hands the
loss to torch.compile.

    python torch_convolution.py MNIST ROWS --compile
"""

import argparse
from pathlib import Path

import mnist
import numpy as np
import timing
import torch
from torch import Tensor, nn

BATCH = 128


def network() -> nn.Module:
    layers = [nn.Conv2d(1, 16, 5), nn.MaxPool2d(2), nn.ReLU()]
    layers += [nn.Conv2d(16, 32, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Conv2d(32, 48, 3), nn.ReLU()]
    layers += [nn.Flatten(), nn.Linear(3 * 3 * 48, 64), nn.ReLU(), nn.Linear(64, 10)]
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("rows", type=int)
    parser.add_argument("--compile", action="store_true")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)

    x = torch.tensor(mnist.binary(args.mnist)[0].reshape(-1, 28, 28, 1))
    digits = np.frombuffer(mnist.read(args.mnist, "labels-idx1"), "u1", offset=8)
    y = torch.tensor(digits.astype(np.int64))
    model = network()
    adam = torch.optim.Adam(model.parameters(), lr=0.003, fused=True)

    def loss(images: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(model(images.permute(0, 3, 1, 2)), labels)

    risk = torch.compile(loss, dynamic=False) if args.compile else loss

    def train(order: Tensor) -> None:
        for rows in order.split(BATCH):
            adam.zero_grad()
            risk(x[rows], y[rows]).backward()
            adam.step()

    train(torch.arange(4 * BATCH + args.rows % BATCH))
    timing.serve({"epoch": lambda: train(torch.randperm(args.rows))})


if __name__ == "__main__":
    main()
