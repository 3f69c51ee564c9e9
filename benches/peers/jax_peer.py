"""JAX peer for the speed benchmarks: the same work as torch_peer.py, a whole epoch in one XLA program.

Once warm, it times an epoch and an evaluation for each line of its input.
XLA uses every core it may run on, so choose them with taskset:

    taskset -c 0 python jax_peer.py MNIST
"""

import argparse
import math
from itertools import pairwise
from pathlib import Path

import jax
import jax.numpy as jnp
import mnist
from timing import serve

WIDTHS = [784, 100, 100, 100, 1]
BATCH = 256


def moments(a: jax.Array, w: jax.Array, b: jax.Array) -> tuple[jax.Array, jax.Array]:
    return a @ w + b, jnp.sqrt((a * a).sum(-1, keepdims=True) + 1)


def linear_loss(means: list, x: jax.Array, y: jax.Array, key: jax.Array, samples: int) -> jax.Array:
    a = x
    for (w, b), layer_key in zip(means[:-1], jax.random.split(key, len(means) - 1)):
        mean, std = moments(a, w, b)
        a = jax.nn.relu(mean + std * jax.random.normal(layer_key, (samples, len(x), len(b))))
    mean, std = moments(a, *means[-1])
    return (0.5 * (1 - y * jax.lax.erf(mean / std / math.sqrt(2))[..., 0])).mean()


def kl(means: list, prior: list) -> jax.Array:
    return 0.5 * sum(jax.tree.leaves(jax.tree.map(lambda q, p: ((q - p) ** 2).sum(), means, prior)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--prng", default="threefry2x32")
    args = parser.parse_args()

    x, y = map(jnp.asarray, mnist.binary(args.mnist))
    keys = (jax.random.key(n, impl=args.prng) for n in range(10**6))
    steps = len(x) // BATCH

    def draw(*shape: int) -> jax.Array:
        return math.sqrt(0.05) * jax.random.truncated_normal(next(keys), -2, 2, shape)

    prior = [(draw(n, m), draw(m)) for n, m in pairwise(WIDTHS)]
    zeros = jax.tree.map(jnp.zeros_like, prior)
    state = (prior, zeros, zeros, 0)

    def batches(key: jax.Array) -> tuple[jax.Array, jax.Array]:
        order, noise = jax.random.split(key)
        rows = jax.random.permutation(order, len(x))[: steps * BATCH].reshape(steps, BATCH)
        return rows, jax.random.split(noise, steps)

    @jax.jit
    def train(state: tuple, x: jax.Array, y: jax.Array, key: jax.Array) -> tuple:
        def step(state: tuple, batch: tuple) -> tuple:
            (means, m, v, t), (rows, key) = state, batch
            g = jax.grad(
                lambda q: (
                    linear_loss(q, x[rows], y[rows], key, args.samples) + kl(q, prior) / len(x)
                )
            )(means)
            t += 1
            m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
            v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
            rate = 0.01 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
            return (
                jax.tree.map(lambda q, m, v: q - rate * m / (jnp.sqrt(v) + 1e-8), means, m, v),
                m,
                v,
                t,
            ), None

        return jax.lax.scan(step, state, batches(key))[0]

    @jax.jit
    def risk(means: list, x: jax.Array, y: jax.Array, key: jax.Array) -> jax.Array:
        return jax.lax.map(
            lambda b: linear_loss(means, x[b[0]], y[b[0]], b[1], args.samples), batches(key)
        ).mean()

    def train_epoch() -> None:
        nonlocal state
        state = jax.block_until_ready(train(state, x, y, next(keys)))

    def evaluate() -> float:
        return float(risk(state[0], x, y, next(keys)))

    # The state changes type after the first epoch, so the second compiles again.
    train_epoch()
    train_epoch()
    evaluate()
    serve({"epoch": train_epoch, "evaluate": evaluate})


if __name__ == "__main__":
    main()
