import json
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import DAMAGED, DAMAGED_SCORE, PRICES

from docfidelity import Limits
from docfidelity.cli.pairs import Settings, Task
from docfidelity.cli.workers import on_processes


def pairs(count):
    rows = (
        {"id": n, "original": PRICES, "edited": DAMAGED if n % 2 else PRICES, "name": "a.csv"} for n in range(count)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def results(text):
    return [(row["id"], row.get("score")) for row in map(json.loads, text.splitlines())]


def expected(count):
    return [(str(n), DAMAGED_SCORE if n % 2 else 1) for n in range(count)]


def test_two_folders(cli):
    files = {"old/x/a.csv": PRICES, "new/x/a.csv": DAMAGED, "old/b.csv": PRICES, "old/c.txt": "a", "new/c.txt": "a"}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    done = cli("batch", "old", "new", "--jobs", "1")
    assert results(done.out) == [("b.csv", None), ("c.txt", 1), ("x/a.csv", DAMAGED_SCORE)]
    assert (done.status, done.err) == (0, "3 pairs: 1 unchanged, 1 changed, 1 failed\n")
    assert cli("batch", "old", "new", "--jobs", "1", "--exit-code").status == 1


def test_a_bad_pair_is_recorded_and_stops_nothing(cli):
    lines = ["{oops", '{"original": "{", "edited": "{}", "domain": "json"}', '{"original": "a"}']
    lines += ['{"id": "x", "original_path": "a.csv", "edited_path": "a.csv"}'] * 2
    done = cli("batch", "in.jsonl", "--jobs", "2", in_jsonl="\n".join(lines), a_csv=PRICES)
    assert results(done.out) == [("line 1", None), ("line 2", None), ("line 3", None), ("x", 1), ("x (line 5)", 1)]
    assert "in.jsonl:1: not JSON" in done.out


def test_resuming_after_a_torn_line(cli):
    cli("batch", "in.jsonl", "-o", "out.jsonl", "-j", "1", in_jsonl=pairs(10))
    whole = Path("out.jsonl").read_text()
    assert "pass --resume" in cli("batch", "in.jsonl", "-o", "out.jsonl", out_jsonl=whole[: len(whole) // 2 + 9]).err
    assert cli("batch", "in.jsonl", "-o", "out.jsonl", "--resume", "-j", "1").err.startswith("10 pairs: 5 unchanged")
    assert Path("out.jsonl").read_text() == whole
    assert "has no format_version" in cli("batch", "in.jsonl", "-o", "in.jsonl", "--resume").err


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_pair_that_kills_its_worker_takes_no_other_with_it():
    tasks = [Task(str(n), Fatal() if n == 20 else PRICES, PRICES) for n in range(200)]
    rows = list(on_processes(Settings("spreadsheet", (), None, Limits()), tasks, 2))
    assert [(row["id"], "error" in row) for row in rows] == [(str(n), n == 20) for n in range(200)]


@pytest.mark.filterwarnings("ignore")
def test_on_dask_every_pair_has_one_result_although_a_worker_is_killed(tmp_path):
    from distributed import Client, LocalCluster

    count, out = 1500, tmp_path / "out.jsonl"
    (tmp_path / "in.jsonl").write_text(pairs(count))
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        command = [sys.executable, "-m", "docfidelity", "batch", "in.jsonl", "-o", out]
        with subprocess.Popen([*command, "--scheduler", cluster.scheduler_address], cwd=tmp_path) as batch:
            while batch.poll() is None and not (out.exists() and out.stat().st_size):
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            assert out.read_text().count("\n") < count
            assert batch.wait(timeout=120) == 0
    assert results(out.read_text()) == expected(count)
