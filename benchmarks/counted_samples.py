"""The CPU time of one draw, against the number of examples in it."""

import sys
import time
from statistics import median

from sqkit import Conjunction, ExampleOracle, Literal, UniformDistribution

SIZES = (10**6, 10**9, 10**12, 10**15)


def seconds_a_draw(d: int) -> dict[int, float]:
    """Medians of 15 timings. The sizes take turns, so that a change in load touches all alike."""
    examples = ExampleOracle(Conjunction([Literal(0)]), UniformDistribution(d), eta=0.2, rng=0)
    repeats = max(5, 2 ** (16 - d))
    times: dict[int, list[float]] = {m: [] for m in SIZES}
    for _ in range(15):
        for m in SIZES:
            start = time.process_time()
            for _ in range(repeats):
                examples.draw(m)
            times[m].append((time.process_time() - start) / repeats)
    return {m: median(each) for m, each in times.items()}


def main() -> int:
    print("points", *(f"{m:9.0e}" for m in SIZES), "  1e12 / 1e6")
    ratios = []
    for d in (4, 8, 12, 14):
        seconds = seconds_a_draw(d)
        ratios.append(seconds[10**12] / seconds[10**6])
        print(f"{2**d:6}", *(f"{1e3 * seconds[m]:6.3f} ms" for m in SIZES), f"{ratios[-1]:8.2f}")
    print(f"Worst ratio {max(ratios):.2f}; the target is at most 2.")
    return int(max(ratios) > 2)


if __name__ == "__main__":
    sys.exit(main())
