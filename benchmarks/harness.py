"""Side-by-side timing. Contenders take turns within each round, so a slow minute hits all alike."""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

Timings = dict[str, list[float]]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets (docs/benchmarks.md)")
    return parser


def one_thread() -> None:
    """Call before importing NumPy or torch."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.update(RAYON_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")


def read_jsonl(path: Path, limit: int | None = None) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, limit)]


def race(contenders: Mapping[str, Callable[[int], object]], rounds: int = 5, warm_up: bool = True) -> Timings:
    """Seconds that each contender took in each round. It is called with the round's number, so that it can
    take fresh input; the warm-up is round `rounds`, and is not timed."""
    if warm_up:
        for run in contenders.values():
            run(rounds)
    timings: Timings = {name: [] for name in contenders}
    for number in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            run(number)
            timings[name].append(time.perf_counter() - start)
    return timings


def print_rates(timings: Timings, items: int, unit: str) -> None:
    for name, seconds in timings.items():
        median = statistics.median(seconds)
        print(f"  {name:<44}{items / median:>12,.1f} {unit}/s {1000 * median / items:>11,.3f} ms each")


def print_ratio(timings: Timings, ours: str, peer: str) -> None:
    """How many times as fast `ours` is: the median of the rounds' ratios, then their range."""
    ratios = [theirs / mine for mine, theirs in zip(timings[ours], timings[peer], strict=True)]
    print(f"  {ours} / {peer}: {statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")
