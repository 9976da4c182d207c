"""The memory that a pair of meshes of a million vertices takes: as one surface, and as a scene of small objects."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from growth import memory

from docfidelity import compare

SIDE, MOST_MB = 1000, 500


def surface(edited: bool) -> Iterator[str]:
    for n in range(SIDE * SIDE):
        yield f"v {n % SIDE / 8} {n // SIDE / 8} {n % 977 / 100 + (edited and n % 10_000 == 0):.4f}\n"
    for n in range(1, SIDE * (SIDE - 1)):
        if n % SIDE and not (edited and n % 10_000 == 5):
            yield f"f {n} {n + 1} {n + SIDE + 1} {n + SIDE}\n"


def scene(edited: bool) -> Iterator[str]:
    kept = (n for n in range(SIDE * SIDE // 4) if not (edited and n % 2500 == 5))
    for position, n in enumerate(kept):
        x, y, top = n % SIDE * 2.125, n // SIDE * 2.125, 1.5 + (edited and n % 2500 == 0)
        a, b, c, d = range(4 * position + 1, 4 * position + 5)
        yield f"o cone_{n}\nv {x} {y} 0\nv {x + 1} {y} 0\nv {x} {y + 1} 0\nv {x} {y} {top}\n"
        yield f"f {a} {c} {b}\nf {a} {b} {d}\nf {b} {c} {d}\nf {c} {a} {d}\n"


def measure(shape: str) -> int:
    documents = ["".join({"surface": surface, "scene": scene}[shape](edited)).encode() for edited in (False, True)]
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak of writing the documents
    resident = memory("VmRSS")
    changes = len(compare(*documents, domain="obj3d").changes)
    peak = memory("VmHWM") - resident
    print(f"a million vertices as a {shape:<10}{peak:6.0f} MB  at most {MOST_MB}   {changes} changes", flush=True)
    return int(peak > MOST_MB)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(measure(sys.argv[1]))
    sys.exit(max(subprocess.call([sys.executable, __file__, shape]) for shape in ("surface", "scene")))
