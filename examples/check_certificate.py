"""Recomputes a PAC-Bayes certificate with NumPy alone, and exits with 1 if it does not match.

    certinet train mnist/ --features raw -o model.safetensors
    python check_certificate.py model.safetensors \
        mnist/train-images-idx3-ubyte.gz mnist/train-labels-idx1-ubyte.gz

It takes a dense network of Gaussian weights on raw pixels. Repeat any --positive, --activation and
--seed that training had. It cannot tell whether the prior was fitted on its own rows alone.
"""

import argparse
import gzip
import json
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Tensors = dict[str, Floats]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "tanh": np.tanh,
    "sign": np.sign,
}
FALSE_ALARM = 1e-9


def read_idx(path: Path) -> NDArray[np.uint8]:
    """An IDX file of bytes, with one row for each item."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    rows = int.from_bytes(data[4:8], "big")
    return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(rows, -1)


def chacha8(key: list[int], stream: int, block: int) -> list[int]:
    """Sixteen words of ChaCha with 8 rounds."""
    start = [0x61707865, 0x3320646E, 0x79622D32, 0x6B206574, *key, block, 0, stream, 0]
    x = start.copy()
    for shift in [0, 1] * 4:  # Columns, then diagonals.
        for i in range(4):
            a, b, c, d = (4 * row + (i + row * shift) % 4 for row in range(4))
            for p, q, r, bits in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                x[p] = (x[p] + x[q]) % 2**32
                x[r] ^= x[p]
                x[r] = (x[r] << bits | x[r] >> 32 - bits) % 2**32
    return [(mixed + word) % 2**32 for mixed, word in zip(x, start, strict=True)]


def split_order(rows: int, seed: int) -> list[int]:
    """The shuffle that the file format fixes. The prior's rows come first, then the bound's."""

    def numbers() -> Iterator[int]:
        key = [seed % 2**32, seed >> 32, 0, 0, 0, 0, 0, 0]
        key = chacha8(chacha8(key, 0, 1)[:8], 0, 0)[:8]
        for block in range(2**32):
            words = chacha8(key, 0, block)
            yield from (words[i] | words[i + 1] << 32 for i in range(0, 16, 2))

    order, source = list(range(rows)), numbers()
    for n in range(rows, 1, -1):
        other = next(x * n >> 64 for x in source if x * n % 2**64 >= 2**64 % n)
        order[n - 1], order[other] = order[other], order[n - 1]
    return order


def divergence(tensors: Tensors) -> float:
    """KL(posterior || prior) of independent normal weights. A std of shape [1] broadcasts."""
    total = 0.0
    for name in (name for name in tensors if name.startswith("layers.") and name.endswith("mean")):
        std = name.removesuffix("mean") + "std"
        shift = (tensors[name] - tensors["prior." + name]) / tensors["prior." + std]
        ratio = tensors[std] / tensors["prior." + std]
        total += float(np.sum((shift**2 + ratio**2 - 1) / 2 - np.log(ratio)))
    return total


def gibbs_classes(
    tensors: Tensors, a: Floats, activation: str, rng: np.random.Generator
) -> Integers:
    """Each row's class under weights of its own. Given a layer's input, its sums are normal."""
    layer = 0
    while f"layers.{layer}.weight.mean" in tensors:
        w, w_std, b, b_std = (
            tensors[f"layers.{layer}.{name}"]
            for name in ("weight.mean", "weight.std", "bias.mean", "bias.std")
        )
        variance = a**2 @ np.broadcast_to(w_std**2, w.shape).T + b_std**2
        z = a @ w.T + b + np.sqrt(variance) * rng.standard_normal(variance.shape)
        a, layer = ACTIVATIONS[activation](z), layer + 1
    return np.asarray(z[:, 0] > 0 if z.shape[1] == 1 else z.argmax(axis=1), np.int64)


def kl(q: float, p: float) -> float:
    """The divergence between coins of bias q and p."""
    return sum(a * math.log(a / max(b, 1e-300)) for a, b in ((q, p), (1 - q, 1 - p)) if a > 0)


def kl_inverse(q: float, budget: float) -> float:
    """The largest p with kl(q, p) <= budget."""
    low, high = q, 1.0
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if kl(q, middle) <= budget else (low, middle)
    return high


def bound(claim: dict[str, float], kl_nats: float, is_catoni: bool) -> float:
    """The bound on the Gibbs predictor: the Monte Carlo step, then the PAC-Bayes inequality."""
    m, tries, slack = claim["rows"], claim["tries"], claim["slack"]
    budget = math.log(tries / claim["monte_carlo_delta"]) / (m * claim["draws"])
    error = min(kl_inverse(claim["empirical_error"], budget) + slack, 1)
    cost = kl_nats + math.log(tries / (claim["delta"] - claim["monte_carlo_delta"]))
    if not is_catoni:
        return min(kl_inverse(error, (cost + math.log(2 * math.sqrt(m))) / m) + slack, 1)
    lam, alpha = claim["lambda"], claim["alpha"]
    cost += 2 * math.log(math.log(alpha**2 * lam) / math.log(alpha))
    return min(math.expm1(-(lam * error + alpha * cost) / m) / math.expm1(-lam / m) + slack, 1)


def main() -> int:
    """Prints each figure as claimed and as recomputed."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in "model", "images", "labels":
        parser.add_argument(name, type=Path)
    parser.add_argument("--positive", type=lambda text: [int(x) for x in text.split(",")])
    parser.add_argument("--activation", choices=ACTIVATIONS, default="relu")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=5, help="draws a row in this check")
    args = parser.parse_args()

    with safe_open(args.model, "numpy") as file:
        claim = json.loads(file.metadata()["certificate"])
        names = [name for name in file.keys() if "layers." in name]  # noqa: SIM118
        tensors = {name: file.get_tensor(name).astype(np.float64) for name in names}
    images, labels = read_idx(args.images), read_idx(args.labels)[:, 0]
    if (claim["method"], claim["claim"]) != ("pac-bayes", "error"):
        parser.error("the certificate is not a PAC-Bayes bound on the overall error")
    is_plain = all(name.endswith(("mean", "std")) and t.ndim <= 2 for name, t in tensors.items())
    if not is_plain or tensors["layers.0.weight.mean"].shape[1] != images.shape[1]:
        parser.error("the model is not a dense network of Gaussian f32 weights on these pixels")
    if not claim["rows"] <= len(images) == len(labels):
        parser.error("these are not the rows that the model was trained on")
    classes = np.isin(labels, args.positive) if args.positive else np.unique_inverse(labels)[1]
    rows = np.array(split_order(len(images), args.seed)[-claim["rows"] :])

    rng, terms = np.random.default_rng(), len(rows) * args.draws
    wrong = sum(
        int(
            np.sum(
                gibbs_classes(tensors, images[part] / 255, args.activation, rng) != classes[part]
            )
        )
        for part in np.array_split(rows, len(rows) // 1000 + 1) * args.draws
    )
    error, claimed_error = wrong / terms, claim["empirical_error"]
    # Both errors are Monte Carlo estimates of one number, so their Chernoff intervals must meet.
    estimates = (error, terms), (claimed_error, len(rows) * claim["draws"])
    (low, low_terms), (high, high_terms) = sorted(estimates)
    budget = math.log(4 / FALSE_ALARM)
    errors_agree = (
        kl_inverse(low, budget / low_terms) + kl_inverse(1 - high, budget / high_terms) >= 1
    )

    kl_nats = divergence(tensors)
    limit = bound(claim, kl_nats, claim["inequality"] == "catoni")
    limit = min(2 * limit, 1) if claim["predictor"] == "vote" else limit
    checks = [
        (
            "KL",
            claim["kl"],
            kl_nats,
            math.isclose(claim["kl"], kl_nats, rel_tol=1e-7, abs_tol=1e-6),
        ),
        ("error", claimed_error, error, errors_agree),
        ("bound", claim["bound"], limit, math.isclose(claim["bound"], limit, rel_tol=1e-7)),
    ]
    for name, claimed, found, agrees in checks:
        verdict = "ok" if agrees else "MISMATCH"
        print(f"{name:5}  claimed {claimed:<12.8g} recomputed {found:<12.8g} {verdict}")
    return 0 if all(agrees for *_, agrees in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
