"""What a guard that is already built saves, and how a batch scales with its workers."""

import json
import os
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from damage import pair
from timing import race, verdict

from docfidelity import Guard, compare
from docfidelity.relay.environment import builtin_domains

PAIRS = 1000


def guard_share(domain: str) -> float:
    old, new = pair(domain, 100_000, "sparse")
    check = partial(Guard(old, domain=domain, allow="**").check, new)
    guarded, whole = race(check, partial(compare, old, new, domain=domain), rounds=7)
    return guarded / whole


def batch_seconds(pairs: Path, *options: str) -> float:
    command = [sys.executable, "-m", "docfidelity", "batch", pairs, *options]
    return min(timeit.repeat(partial(subprocess.run, command, capture_output=True, check=True), number=1, repeat=3))


def scaling() -> None:
    from distributed import LocalCluster

    old, new = ({name: data.decode() for name, data in side.items()} for side in pair("accounting", 10_000, "peers"))
    with tempfile.TemporaryDirectory() as folder:
        (pairs := Path(folder, "pairs.jsonl")).write_text((json.dumps({"original": old, "edited": new}) + "\n") * PAIRS)
        alone = batch_seconds(pairs, "--jobs", "1")
        print(f"{PAIRS} ledgers of 10 KB in one process: {PAIRS / alone:.0f} pairs a second")
        for workers in (n for n in (1, 2, 4, 8, 16, 32) if n <= (os.cpu_count() or 1)):
            pooled = alone / batch_seconds(pairs, "--jobs", str(workers)) if workers > 1 else 1
            with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
                clustered = alone / batch_seconds(pairs, "--scheduler", cluster.scheduler_address)
            print(f"{workers:>3} workers: {pooled:.2f}x on processes, {clustered:.2f}x on Dask", flush=True)


def main() -> int:
    shares = {domain: guard_share(domain) for domain in builtin_domains()}
    note = ", ".join(f"{domain} {share:.2f}" for domain, share in shares.items() if share > 0.65)
    holds = verdict("guard.check against compare", geometric_mean(shares.values()), 0.65, most=True, note=note)
    scaling()
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
