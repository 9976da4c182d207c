import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from samples import DAMAGED, OAR, PRICES, REPRICED

from docfidelity import DocFidelityError, History

# Dies inside the transaction, after a blob too large for SQLite's cache has spilled into the file.
KILLED = """
import os, signal, sys, zlib
from docfidelity import History

compress = zlib.compress
zlib.compress = lambda data: os.kill(os.getpid(), signal.SIGKILL) if data == b"last" else compress(data, 0)
History(sys.argv[1]).record({"a": os.urandom(8_000_000), "b": b"last"})
"""


@pytest.fixture
def history(tmp_path):
    history = History(tmp_path / "prices.history")
    for text in (PRICES, REPRICED, DAMAGED, DAMAGED.replace("4.50", "4.5")):
        history.record(text, name="prices.csv", label=f"{len(text)} characters")
    return history


def test_drift_and_blame(history):
    assert [(snapshot.version, len(result.changes)) for snapshot, result in history.drift()] == [
        (1, 0),
        (2, 1),
        (3, 2),
        (4, 2),
    ]
    assert [(change.path, snapshot.version) for change, snapshot in history.blame()] == [(OAR, 2), ("row[id=4]", 3)]
    assert [snapshot.version for _, snapshot in history.blame("row[id=4]/price")] == [3]


def test_restoring_keeps_what_it_replaces(history, tmp_path):
    (file := tmp_path / "prices.csv").write_bytes(b"unsaved work")
    history.restore(2, file)
    assert file.read_bytes() == REPRICED.encode()
    assert history.files(-1) == {"prices.csv": b"unsaved work"}


def test_a_process_killed_in_mid_write_loses_no_snapshot(history):
    assert subprocess.run([sys.executable, "-c", KILLED, history.path]).returncode == -9
    assert history.path.stat().st_size > 1_000_000
    assert (len(history.snapshots()), history.files(2)) == (4, {"prices.csv": REPRICED.encode()})
    assert history.record(PRICES).version == 5


def test_what_is_no_history_of_this_release_is_left_alone(history, tmp_path):
    with pytest.raises(DocFidelityError, match="no version 9"):
        history.files(9)
    with closing(sqlite3.connect(history.path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(DocFidelityError, match="needs a newer release"):
        history.record(PRICES)
    (other := tmp_path / "other").write_text(PRICES * 20)
    with pytest.raises(DocFidelityError, match="cannot use this history"):
        History(other).record(PRICES)
    assert other.read_text() == PRICES * 20
