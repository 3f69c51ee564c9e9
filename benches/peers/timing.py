"""Lets a warm peer wait for its turn, so that runs alternate without compiling again."""

import json
import sys
import time
from collections.abc import Callable


def serve(jobs: dict[str, Callable[[], object]]) -> None:
    """Prints an empty object, and then for each line of input the seconds that each job takes."""
    print("{}", flush=True)
    for _ in sys.stdin:
        seconds = {}
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            seconds[name] = time.perf_counter() - start
        print(json.dumps(seconds), flush=True)
