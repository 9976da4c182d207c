"""Makes possessive repeats, on which many readers rely, work in Python 3.11.0 to 3.11.4, such as Debian 12's.

There, `(?:...)*+` goes on from where its last, failed round gave up (CPython issues 100061 and 106052), and readers
would misread files in silence. A last alternative that always fails puts the position back, so the compiler of `re` is
made to add one. It changes no pattern's meaning, and nothing at all is touched where the fault is absent.
"""

import importlib
import re
from typing import Any


def is_faulty() -> bool:
    return re.findall(r"^(?:ab?c)*+", "aca") != ["ac"]


def mend() -> None:
    compiler: Any = importlib.import_module("re._compiler")
    parser: Any = importlib.import_module("re._parser")
    compile_items = compiler._compile

    def mended(operator: Any, value: Any) -> tuple[Any, Any]:
        if operator is not parser.POSSESSIVE_REPEAT or compiler._simple(body := value[2]):
            return operator, value
        failure = parser.SubPattern(body.state, [(parser.FAILURE, ())])
        return operator, (*value[:2], parser.SubPattern(body.state, [(parser.BRANCH, (None, [body, failure]))]))

    compiler._compile = lambda code, items, flags: compile_items(code, [mended(*item) for item in items], flags)
    re.purge()


if is_faulty():
    mend()
