"""Writes reference.txt: the true values of hard cases, computed with mpmath.

Run `python reference.py > reference.txt`. A line holds a function, its arguments, and its true
value rounded to a float on the safe side. Arguments are taken as the exact floats that they are.
"""

from collections.abc import Callable
from itertools import product
from math import inf, nextafter

from mpmath import exp, expm1, log, log1p, loggamma, mp, mpf, sqrt  # type: ignore[import-untyped]

# The plain formulas lose up to 45 digits to cancellation; 50 remain.
mp.dps = 100


def kl(q: mpf, p: mpf) -> mpf:
    first = q * log(q / p) if q > 0 else 0
    return first + ((1 - q) * (log1p(-q) - log1p(-p)) if q < 1 else 0)


def crossing(is_outside: Callable[[mpf], bool], inside: mpf, outside: mpf) -> mpf:
    """Bisects on ln p, so that tiny limits too get 30 digits."""
    a, b = (log(max(end, mpf("1e-400"))) for end in (inside, outside))
    for _ in range(110):
        middle = (a + b) / 2
        a, b = (a, middle) if is_outside(exp(middle)) else (middle, b)
    return exp(b)


def inverse(q: mpf, budget: mpf, end: int) -> mpf:
    return q if q == end else crossing(lambda p: kl(q, p) > budget, q, mpf(end))


def catoni(error: mpf, nats: mpf, m: mpf, delta: mpf, weight: mpf, alpha: mpf) -> mpf:
    complexity = nats - log(delta) + 2 * log(log(alpha**2 * weight) / log(alpha))
    gamma = weight / m
    return min(mpf(1), expm1(-gamma * (error + alpha / weight * complexity)) / expm1(-gamma))


def catoni_fixed(error: mpf, nats: mpf, m: mpf, delta: mpf, weight: mpf) -> mpf:
    gamma = weight / m
    return min(mpf(1), expm1(-gamma * error - (nats - log(delta)) / m) / expm1(-gamma))


def at_most(k: mpf, n: mpf, p: mpf, rest: mpf) -> mpf:
    """P(Binomial(n, p) <= k), with rest = 1 - p, by the incomplete beta's continued fraction."""
    a, b = n - k, k + 1
    if rest > (a + 1) / (a + b + 2):
        return 1 - at_most(n - k - 1, n, rest, p)
    front = exp(loggamma(a + b) - loggamma(a + 1) - loggamma(b) + a * log(rest) + b * log(p))
    value, c, d, step = mpf(1), mpf(1), mpf(0), 0
    while abs(c * d - 1) > 1e-35:
        step += 1
        j = step // 2
        top = -(a + j) * (a + b + j) if step % 2 else j * (b - j)
        term = top * rest / ((a + step - 1) * (a + step))
        c, d = 1 + term / c, 1 / (1 + term * d)
        value *= c * d
    return front / value


def binomial_upper(k: mpf, n: mpf, delta: mpf) -> mpf:
    if k == n:
        return mpf(1)
    return crossing(lambda p: at_most(k, n, p, 1 - p) < delta, mpf(0), mpf(1))


def binomial_lower(k: mpf, n: mpf, delta: mpf) -> mpf:
    if k == 0:
        return mpf(0)
    return crossing(lambda p: at_most(n - k, n, 1 - p, p) < delta, mpf(1), mpf(0))


TRUTH: dict[str, Callable[..., mpf]] = {
    "kl": kl,
    "kl_inverse": lambda q, budget: inverse(q, budget, 1),
    "kl_inverse_lower": lambda q, budget: inverse(q, budget, 0),
    "mean_upper": lambda q, n, delta: inverse(q, -log(delta) / n, 1),
    "mean_lower": lambda q, n, delta: inverse(q, -log(delta) / n, 0),
    "maurer": lambda q, nats, m, delta: inverse(q, (nats + log(2 * sqrt(m) / delta)) / m, 1),
    "catoni": catoni,
    "catoni_fixed": catoni_fixed,
    "binomial_upper": binomial_upper,
    "binomial_lower": binomial_lower,
}


def write(name: str, *arguments: float) -> None:
    truth = TRUTH[name](*map(mpf, arguments))
    value = float(truth)
    if name.endswith("lower"):
        value = nextafter(value, -inf) if value > truth else value
    elif value < truth:
        value = nextafter(value, inf)
    print(name, *arguments, value)


def main() -> None:
    shares = [0.0, 1e-300, 1e-12, 0.3, 1 - 1e-12, 1.0]
    for q, p in product(shares, [5e-324, 3e-12, 0.1, 0.3 + 1e-16, 0.8999, 1 - 1e-16]):
        if (q, p) != (0.0, 5e-324):
            write("kl", q, p)
    for q, budget in product(shares, [1e-30, 1e-13, 0.01, 20.0]):
        write("kl_inverse", q, budget)
        write("kl_inverse_lower", q, budget)
    sizes = [(1, 0.5), (60_000, 0.05), (10**12, 1e-300), (10**12, 0.999)]
    for q, (m, delta) in product([0.0, 1e-9, 0.0635, 0.999], sizes):
        write("mean_upper", q, m, delta)
        write("mean_lower", q, m, delta)
        write("maurer", q, m / 25, m, delta)
        write("catoni", q, m / 25, m, delta, 6.0 * m, 1.001)
        write("catoni", q, 0.0, m, delta, 1e4, 1 + 1e-15)
    counts = [(0, 1), (1, 1), (1, 2), (15, 31), (16, 32), (30, 3000), (2999, 3000), (0, 10**9)]
    counts += [(1, 10**12), (10**12 - 1, 10**12), (10**7, 10**9), (5 * 10**8, 10**9)]
    for (k, n), delta in product(counts, [1e-300, 1e-9, 0.05, 0.99]):
        write("binomial_upper", k, n, delta)
        write("binomial_lower", k, n, delta)
    write("binomial_upper", 5 * 10**11, 10**12, 0.05)
    for q, (m, delta) in product([0.0, 1e-9, 0.0635, 0.999], sizes):
        write("catoni_fixed", q, m / 25, m, delta, 0.5 * m)
        write("catoni_fixed", q, 0.0, m, delta, 1e4)


if __name__ == "__main__":
    main()
