"""Recomputes a certificate with NumPy alone, and exits with 1 if it does not match.

A PAC-Bayes certificate, from the weights of a Gaussian network on raw pixels. Any convolutions must
be on square grey images, without stride or padding, and each followed by 2 x 2 max pooling:

    certinet train mnist/ --features raw --prior-fraction 0 -o model.safetensors
    python check_certificate.py model.safetensors \\
        mnist/train-images-idx3-ubyte.gz mnist/train-labels-idx1-ubyte.gz

Any hold-out certificate, or a table's PAC-Bayes bound on the error, from the model's answers on the
table that it was certified on:

    certinet predict model.safetensors data.csv --json > answers.json
    python check_certificate.py model.safetensors answers.json data.csv --target outcome

Repeat any --positive, --activation and --group that the model was made with. The split comes from
the seed and the fingerprint that the file records. This cannot tell whether the model was fitted on
its own rows alone, nor whether the candidates for a precision or an abstention were.
"""

import argparse
import csv
import gzip
import json
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Tensors = dict[str, Floats]
Json = dict[str, Any]
# A figure's name, its claimed and its recomputed value, and whether they agree.
Check = tuple[str, float, float, bool]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "tanh": np.tanh,
    "sign": np.sign,
}
FALSE_ALARM = 1e-9
# Whether each claim counts a row, and whether the row is then a loss, from its answer and its truth.
LOSSES: dict[str, Callable[[Json, Any, Any], tuple[bool, bool]]] = {
    "error": lambda row, y, _: (True, row["prediction"] != y),
    "coverage": lambda row, y, _: (True, not row["lower"] <= y <= row["upper"]),
    "miss": lambda row, y, positive: (y == positive, row["prediction"] != positive),
    "false-alarm": lambda row, y, positive: (y != positive, row["prediction"] == positive),
    "precision": lambda row, y, positive: (row["prediction"] == positive, y != positive),
    "answered-error": lambda row, y, _: (row["prediction"] is not None, row["prediction"] != y),
    "abstention": lambda row, *_: (True, row["prediction"] is None),
    "set-coverage": lambda row, y, _: (True, y not in row["set"]),
}
# These claims test a sequence of thresholds, and those state the rest: 0.95 for a bound of 0.05.
SEQUENCES = ("precision", "answered-error")
RESTS = ("precision", "coverage", "set-coverage", "class-set-coverage")


def read_idx(path: Path) -> NDArray[np.uint8]:
    """An IDX file of bytes, with one row for each item."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    rows = int.from_bytes(data[4:8], "big")
    return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(rows, -1)


def chacha8(key: list[int], stream: int, block: int) -> list[int]:
    """Sixteen words of ChaCha with 8 rounds."""
    start = [0x61707865, 0x3320646E, 0x79622D32, 0x6B206574, *key, block, 0]
    start += [stream % 2**32, stream >> 32]
    x = start.copy()
    for shift in [0, 1] * 4:  # Columns, then diagonals.
        for i in range(4):
            a, b, c, d = (4 * row + (i + row * shift) % 4 for row in range(4))
            for p, q, r, bits in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                x[p] = (x[p] + x[q]) % 2**32
                x[r] ^= x[p]
                x[r] = (x[r] << bits | x[r] >> 32 - bits) % 2**32
    return [(mixed + word) % 2**32 for mixed, word in zip(x, start, strict=True)]


def sections(data: bytes) -> dict[int, bytes]:
    """The parts of a plan or of a provenance: each has a tag of one byte and a length of four."""
    found, start = {}, 0
    while start < len(data):
        end = start + 5 + number(data, start + 1, 4)
        found[data[start]], start = data[start + 5 : end], end
    return found


def number(data: bytes, start: int, size: int = 8) -> int:
    """An unsigned integer, least significant byte first."""
    return int.from_bytes(data[start : start + size], "little")


def recorded_provenance(plan: bytes) -> dict[int, bytes]:
    """The sections that say how the model was made."""
    return sections(sections(plan[32 : 32 + number(plan, 28, 4)])[0xC1])


def price_of_prior(plan: bytes, tensors: Tensors) -> float:
    """If each layer's prior deviation is one of 256 that the data chose among, ln 256 a layer."""
    layers = sum(name.startswith("layers.") and name.endswith("weight.std") for name in tensors)
    return layers * math.log(256) if 13 in recorded_provenance(plan) else 0.0


def recorded_split(plan: bytes, from_new_rows: bool) -> tuple[int, int | None, int]:
    """The seed, the fingerprint that it is hashed with, and the number of the prior's units."""
    provenance = recorded_provenance(plan)
    if from_new_rows:
        # The measurement has a release, a seed, an instruction set, two digests and then the rows.
        record = provenance[8]
        start = 4 + number(record, 0, 4) + 32
        start += 4 + number(record, start, 4) + 16 + 5
        return 0, number(record, start + 17), 0
    run = provenance[0]
    fingerprint = number(provenance[1], 17) if number(run, 0, 4) > 1 else None
    return number(run, 8 + number(run, 4, 4)), fingerprint, number(provenance[3], 0)


def split_order(rows: int, seed: int, fingerprint: int | None) -> list[int]:
    """The shuffle that the file format fixes. The prior's rows come first, then the bound's."""

    def numbers() -> Iterator[int]:
        key = [seed % 2**32, seed >> 32, 0, 0, 0, 0, 0, 0]
        key = key if fingerprint is None else chacha8(key, fingerprint, 0)[:8]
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
        if std not in tensors:
            # A fixed layer must be the prior's.
            total += 0 if np.array_equal(tensors[name], tensors["prior." + name]) else math.inf
            continue
        shift = (tensors[name] - tensors["prior." + name]) / tensors["prior." + std]
        ratio = tensors[std] / tensors["prior." + std]
        total += float(np.sum((shift**2 + ratio**2 - 1) / 2 - np.log(ratio)))
    return total


def pooled_convolution(a: Floats, layer: list[Floats], rng: np.random.Generator) -> Floats:
    """The largest sum in each 2 x 2 tile. Each row draws its filters once, for all positions."""
    w, w_std, b, b_std = layer
    (units, height, width, channels), rows = w.shape, len(a)
    side = math.isqrt(a.shape[1] // channels)
    filters = (w + w_std * rng.standard_normal((rows, *w.shape))).reshape(rows, units, -1)
    images = a.reshape(rows, side, side, channels)
    windows = np.lib.stride_tricks.sliding_window_view(images, w.shape[1:], axis=(1, 2, 3))
    down, across = (side - height + 1) // 2, (side - width + 1) // 2
    z = windows[:, : 2 * down, : 2 * across].reshape(rows, 4 * down * across, -1) @ filters.mT
    z += b + b_std * rng.standard_normal((rows, 1, units))
    return np.asarray(z.reshape(rows, down, 2, across, 2, units).max(axis=(2, 4)).reshape(rows, -1))


def gibbs_classes(
    tensors: Tensors, a: Floats, activation: str, rng: np.random.Generator
) -> Integers:
    """Each row's class under weights of its own. Given a layer's input, its sums are normal."""
    layer = 0
    while f"layers.{layer}.weight.mean" in tensors:
        w, w_std, b, b_std = (
            tensors.get(f"layers.{layer}.{name}", np.zeros(1))
            for name in ("weight.mean", "weight.std", "bias.mean", "bias.std")
        )
        if w.ndim == 4:
            z = pooled_convolution(a, [w, w_std, b, b_std], rng)
        else:
            variance = a**2 @ np.broadcast_to(w_std**2, w.shape).T + b_std**2
            z = a @ w.T + b + np.sqrt(variance) * rng.standard_normal(variance.shape)
        a, layer = ACTIVATIONS[activation](z), layer + 1
    return np.asarray(z[:, 0] > 0 if z.shape[1] == 1 else z.argmax(axis=1), np.int64)


def kl(q: float, p: float) -> float:
    """The divergence between coins of bias q and p."""
    return sum(a * math.log(a / max(b, 1e-300)) for a, b in ((q, p), (1 - q, 1 - p)) if a > 0)


def largest(low: float, is_allowed: Callable[[float], bool]) -> float:
    """The largest p from low to 1 that is allowed."""
    high = 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if is_allowed(middle) else (low, middle)
    return high


def kl_inverse(q: float, budget: float) -> float:
    """The largest p with kl(q, p) <= budget."""
    return largest(q, lambda p: kl(q, p) <= budget)


def means_agree(first: tuple[float, int], second: tuple[float, int]) -> bool:
    """Whether two means of so many terms may estimate one number: their Chernoff limits meet."""
    (low, low_terms), (high, high_terms) = sorted([first, second])
    budget = math.log(4 / FALSE_ALARM)
    return kl_inverse(low, budget / low_terms) + kl_inverse(1 - high, budget / high_terms) >= 1


def binomial_limit(errors: int, rows: int, delta: float) -> float:
    """The largest p with P(Binomial(rows, p) <= errors) >= delta."""
    k = np.arange(errors + 1)
    log_ways = np.concatenate([[0], np.cumsum(np.log((rows - k[:-1]) / k[1:]))])

    def tail(p: float) -> float:
        return float(np.exp(log_ways + k * math.log(p) + (rows - k) * math.log1p(-p)).sum())

    return largest(0, lambda p: tail(p) >= delta)


def betting_limit(losses: Floats, delta: float) -> float:
    """The largest u at which betting that the losses lie below u never gains 1/delta."""
    counts = np.arange(1, len(losses) + 1)
    means = (0.5 + np.cumsum(losses)) / (counts + 1)
    variances = (0.25 + np.concatenate([[0], np.cumsum((losses - means) ** 2)[:-1]])) / counts
    stakes = np.sqrt(2 * math.log(1 / delta) / (len(losses) * variances))

    def peak(u: float) -> float:
        return float(np.cumsum(np.log1p(np.minimum(stakes, 0.95 / (1 - u)) * (u - losses))).max())

    return max(largest(0, lambda u: peak(u) < math.log(1 / delta)), float(losses.mean()))


def bound(claim: Json, kl_nats: float) -> float:
    """The bound on the Gibbs predictor: the Monte Carlo step, then the PAC-Bayes inequality."""
    m, tries, slack = claim["rows"], claim["tries"], claim["slack"]
    budget = math.log(tries / claim["monte_carlo_delta"]) / (m * claim["draws"])
    error = min(kl_inverse(claim["empirical_error"], budget) + slack, 1)
    surprise = math.log(tries / (claim["delta"] - claim["monte_carlo_delta"]))
    cost = kl_nats + surprise
    if claim["inequality"] == "maurer":
        return min(kl_inverse(error, (cost + math.log(2 * math.sqrt(m))) / m) + slack, 1)
    if claim["inequality"] == "catoni-fixed":
        # Lambda is the best one for the error that the prior's rows led it to expect.
        q = claim["expected_error"]
        p = min(kl_inverse(q, surprise / m), 1 - 1e-16)
        lam = m * min(math.log(p * (1 - q) / (q * (1 - p))), 64)
    else:
        lam, alpha = claim["lambda"], claim["alpha"]
        cost = alpha * (cost + 2 * math.log(math.log(alpha**2 * lam) / math.log(alpha)))
    return min(math.expm1(-(lam * error + cost) / m) / math.expm1(-lam / m) + slack, 1)


def error_on_pixels(claim: Json, tensors: Tensors, args: argparse.Namespace) -> tuple[float, int]:
    """The Gibbs predictor's error on the bound's images, and the terms of that mean."""
    images, labels = read_idx(args.inputs), read_idx(args.targets)[:, 0]
    first = tensors["layers.0.weight.mean"]
    is_plain = all(name.endswith(("mean", "std")) for name in tensors)
    if not is_plain or (first.ndim == 2 and first.shape[1] != images.shape[1]):
        raise ValueError("the model is not a network of Gaussian f32 weights on these pixels")
    if claim["grouped"] or not claim["rows"] <= len(images) == len(labels):
        raise ValueError("these are not the rows that the model was trained on")
    positive = [int(label) for label in args.positive or []]
    classes = np.isin(labels, positive) if positive else np.unique_inverse(labels)[1]
    rows = np.array(split_order(len(images), args.seed, args.fingerprint)[-claim["rows"] :])

    rng, terms = np.random.default_rng(), len(rows) * args.draws
    wrong = sum(
        int(
            np.sum(
                gibbs_classes(tensors, images[part] / 255, args.activation, rng) != classes[part]
            )
        )
        for part in np.array_split(rows, len(rows) // 1000 + 1) * args.draws
    )
    return wrong / terms, terms


def check_pac_bayes(claim: Json, tensors: Tensors, args: argparse.Namespace) -> list[Check]:
    """The divergence, the error and the bound."""
    if claim["claim"] != "error" or "subgroup" in claim:
        raise ValueError("the certificate is not a PAC-Bayes bound on the overall error")
    if not all(name.endswith(("mean", "std")) for name in tensors):
        raise ValueError("the model's weights are not Gaussian f32 ones")
    checks: list[Check] = []
    if args.inputs.suffix == ".json":
        losses = unit_losses(claim, counted_units(claim | {"predictor": "gibbs"}, args))
        error, terms = float(losses.mean()), len(losses)
        checks.append(("rows", claim["rows"], terms, claim["rows"] == terms))
    else:
        error, terms = error_on_pixels(claim, tensors, args)
    claimed_error, kl_nats = claim["empirical_error"], divergence(tensors) + args.price
    errors_agree = means_agree((error, terms), (claimed_error, claim["rows"] * claim["draws"]))
    limit = bound(claim, kl_nats)
    limit = min(2 * limit, 1) if claim["predictor"] == "vote" else limit
    return [
        *checks,
        ("KL", claim["kl"], kl_nats, is_close(claim["kl"], kl_nats, 1e-6)),
        ("error", claimed_error, error, errors_agree),
        ("bound", claim["bound"], limit, is_close(claim["bound"], limit)),
    ]


def is_close(claimed: float, found: float, slack: float = 1e-12) -> bool:
    """Whether two figures differ by no more than rounding."""
    return math.isclose(claimed, found, rel_tol=1e-7, abs_tol=slack)


def value(text: str | None) -> float | str | None:
    """A label as certinet compares it: as a number, or else whatever its case and outer spaces."""
    try:
        return text if text is None else float(text)
    except ValueError:
        return str(text).strip().lower()


def counted_units(claim: Json, args: argparse.Namespace) -> list[list[Json]]:
    """The rows of each unit that the bound counts, in the split's order, with their answers."""
    answers = json.loads(args.inputs.read_text())
    with args.targets.open(newline="", encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    if answers["predictor"] != claim["predictor"] or len(answers["predictions"]) != len(table):
        raise ValueError("these are not the certified predictor's answers for this table")
    if claim["grouped"] != bool(args.group):
        raise ValueError("give --group if the certificate is about groups, and only then")
    positive = [value(label) for label in args.positive or []]
    units: dict[Any, list[Json]] = {}
    for position, (cells, row) in enumerate(zip(table, answers["predictions"], strict=True)):
        truth = value(cells[args.target or list(cells)[-1]])
        row["truth"] = float(truth in positive) if positive else truth
        row["prediction"] = value(row["prediction"])
        row["set"] = [value(label) for label in row.get("set", [])]
        row["subgroup"] = value(cells[claim["subgroup_column"]]) if "subgroup" in claim else None
        units.setdefault(value(cells[args.group]) if args.group else position, []).append(row)
    groups, aside = list(units.values()), args.prior_units
    # Without a prior's side, one unit in eight proposes the thresholds or lists the subgroups.
    if not aside and (claim["claim"] in SEQUENCES or (claim["grouped"] and "subgroup" in claim)):
        aside = min(math.ceil(len(groups) / 8), 4096)
    return [groups[unit] for unit in split_order(len(groups), args.seed, args.fingerprint)[aside:]]


def unit_losses(claim: Json, units: list[list[Json]]) -> Floats:
    """The mean loss of each unit that has rows which the claim counts."""
    loss, positive = (
        LOSSES[claim["claim"].removeprefix("class-")],
        value(claim.get("positive_class")),
    )
    label, subgroup, means = value(claim.get("class")), value(claim.get("subgroup")), []
    for rows in units:
        rows = [
            r for r in rows if label in (None, r["truth"]) and subgroup in (None, r["subgroup"])
        ]
        losses = [lost for counts, lost in (loss(r, r["truth"], positive) for r in rows) if counts]
        means += [sum(losses) / len(losses)] if losses else []
    return np.array(means)


def share_of_delta(headline: Json, claim: Json) -> float:
    """The part of delta that a certificate may use, before the tries and the classes divide it."""
    is_sequence = headline["claim"] in SEQUENCES
    if claim is headline.get("companion"):
        # Where its rows helped to choose the threshold, it must hold at each number of losses.
        return 0.01 / (max(claim["rows"], 1) if is_sequence or claim["grouped"] else 1)
    if "companion" in headline:
        return min(claim["delta_share"], 0.99) if is_sequence else 0.99
    return 1 if "required" in claim else 1 / claim.get("subgroups", 1)


def check_holdout(headline: Json, args: argparse.Namespace) -> Iterator[Check]:
    """For each certificate, the units that it counts, their mean loss and the bound."""
    units = counted_units(headline, args)
    companions = [headline["companion"]] if "companion" in headline else []
    is_exact = headline["predictor"] in ("mean-weights", "assessed") or "noise_free" in headline
    own = headline.get("per_subgroup") or headline.get("per_class") or [headline]
    for claim in [*own, *companions]:
        name = " ".join(claim[key] for key in ("claim", "class", "subgroup") if key in claim)
        losses, rows, error = unit_losses(claim, units), claim["rows"], claim["empirical_error"]
        mean = float(losses.mean()) if len(losses) else 1.0
        # With noise the answers are another draw, which may also flag or answer other rows.
        if is_exact or claim["claim"] not in SEQUENCES:
            yield f"{name}: rows", rows, len(losses), rows == len(losses)
        is_plausible = not is_exact and means_agree((error, rows or 1), (mean, len(losses) or 1))
        yield f"{name}: loss", error, mean, is_plausible or is_close(error, mean)

        delta = claim["delta"] * share_of_delta(headline, claim)
        delta /= claim["tries"] * claim.get("classes", 1)
        if rows == 0:
            limit = 1.0
        elif claim["inequality"] == "binomial":
            limit = binomial_limit(round(error * rows), rows, delta)
        elif claim["inequality"] == "chernoff":
            whole = min(math.ceil(error * rows * (1 + 1e-12)) / rows, 1)
            limit = kl_inverse(whole if claim in companions else error, math.log(1 / delta) / rows)
        elif is_exact:
            limit = betting_limit(losses, delta)
        else:
            print(f"{name}: only `certinet verify` can repeat the bets on a predictor with noise")
            continue
        if "required" in claim:
            allowed = 1 - claim["required"] if claim["claim"] in RESTS else claim["required"]
            yield f"{name}: limit", allowed, limit, limit <= allowed + 1e-12
            limit = allowed
        yield f"{name}: bound", claim["bound"], limit, is_close(claim["bound"], limit)


def main() -> int:
    """Prints each figure as claimed and as recomputed."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("inputs", type=Path, help="IDX images, or answers in a .json file")
    parser.add_argument("targets", type=Path, help="IDX labels, or a CSV table with a header")
    parser.add_argument("--positive", type=lambda text: text.split(","))
    parser.add_argument("--activation", choices=ACTIVATIONS, default="relu")
    parser.add_argument("--seed", type=int, default=0, help="for a model of format 1")
    parser.add_argument("--draws", type=int, default=5, help="draws a row in this check")
    parser.add_argument("--target", help="the table's column of targets; by default the last")
    parser.add_argument("--group", help="its column of groups")
    args = parser.parse_args()

    with safe_open(args.model, "numpy") as file:
        claim, version = json.loads(file.metadata()["certificate"]), file.metadata()["certinet"]
        names = [name for name in file.keys() if "layers." in name]  # noqa: SIM118
        tensors = {name: file.get_tensor(name).astype(np.float64) for name in names}
        plan = file.get_tensor("certinet.plan").tobytes()
    try:
        if version != "1":
            split = recorded_split(plan, claim.get("from_new_rows", False))
            args.seed, args.fingerprint, args.prior_units = split
            args.price = price_of_prior(plan, tensors)
        elif claim["method"] == "pac-bayes":
            args.fingerprint, args.price = None, 0.0
        else:
            raise ValueError("of format 1, only a PAC-Bayes certificate can be checked")
        if claim["method"] == "pac-bayes":
            checks = check_pac_bayes(claim, tensors, args)
        else:
            checks = list(check_holdout(claim, args))
    except KeyError as error:
        parser.error(f"{error} is missing: give the full model, and the table's own columns")
    except ValueError as error:
        parser.error(str(error))
    width = max(len(name) for name, *_ in checks)
    for name, claimed, found, agrees in checks:
        verdict = "ok" if agrees else "MISMATCH"
        print(f"{name:{width}}  claimed {claimed:<12.8g} recomputed {found:<12.8g} {verdict}")
    return 0 if all(agrees for *_, agrees in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
