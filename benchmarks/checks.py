"""What a check and a comparison of 1 MB cost, with one record altered and one deleted.

    python benchmarks/checks.py [DOMAIN ...] [--against SOURCE]

SOURCE is the `src` folder of another release, which is then timed too. Each figure is from a fresh process.
"""

import argparse
import json
import os
import subprocess
import sys
from functools import partial
from statistics import geometric_mean

from damage import pair
from timing import race, verdict

DOMAINS = (
    *("accounting", "code", "config", "html", "json", "markdown", "notebook"),
    *("python", "spreadsheet", "subtitles", "text", "vector", "xml"),
)
SIZE = 1_000_000
TARGETS = {"check": 10, "compare": 1.6}


def measure_here(domain: str) -> list[float]:
    from docfidelity import Guard, UnknownDomain, compare

    old, new = pair(domain, SIZE, "two")
    try:
        guard = Guard(old, domain=domain)
    except UnknownDomain:
        return []
    guard.check(new)  # the first check also indexes the original
    return race(partial(guard.check, new), partial(compare, old, new, domain=domain), rounds=3, enough=1)


def measure(domain: str, source: str | None) -> list[float]:
    environment = {**os.environ, "PYTHONPATH": source} if source else None
    return json.loads(subprocess.check_output([sys.executable, __file__, "--one", domain], env=environment))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("domains", nargs="*", default=DOMAINS)
    parser.add_argument("--against", metavar="SOURCE")
    args = parser.parse_args()
    ratios: dict[str, list[float]] = {work: [] for work in TARGETS}
    for domain in args.domains:
        now, before = measure(domain, None), measure(domain, args.against) if args.against else []
        row = [f"{work} {seconds * 1000:6.0f} ms" for work, seconds in zip(TARGETS, now, strict=True)]
        for work, ours, theirs in zip(TARGETS, now, before, strict=False):
            ratios[work].append(theirs / ours)
            row.append(f"{work} {theirs / ours:5.1f}x")
        print(f"{domain:<13}", *row, sep="  ", flush=True)
    held = [verdict(work, geometric_mean(own), TARGETS[work]) for work, own in ratios.items() if own]
    return int(not all(held))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure_here(sys.argv[2])))
    else:
        sys.exit(main())
