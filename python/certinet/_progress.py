"""How far training has come."""

import sys
from dataclasses import dataclass

DOING = {"choice": "choosing", "prior": "learning", "certificate": "certifying"}


@dataclass(frozen=True)
class Progress:
    """What `fit` tells its `progress` function, about ten times a second.

    `stage` is "choice", "prior", "posterior" or "certificate". `loss` and `bound` are estimates
    from the latest epoch: neither is a certificate.
    """

    stage: str
    tries_done: int
    step: int
    steps: int
    loss: float | None
    bound: float | None


def print_progress(progress: Progress) -> None:
    """Rewrites one line of standard error, in a terminal or a notebook."""
    line = f"try {progress.tries_done + 1}: " if progress.tries_done else ""
    line += f"{DOING.get(progress.stage, progress.stage)}"
    line += f" {100 * progress.step // max(progress.steps, 1)} %"
    if progress.loss is not None:
        line += f", loss {progress.loss:.4f}"
    if progress.bound is not None:
        line += f", bound about {100 * progress.bound:.1f} %"
    print(f"\r{line:<64}", end="", file=sys.stderr, flush=True)
