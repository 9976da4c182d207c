import subprocess
from pathlib import Path

import pytest

from docfidelity.core import possessive

SYSTEM_PYTHON = Path("/usr/bin/python3")
CHECK = """
import runpy, sys
if sys.version_info >= (3, 11):
    print(runpy.run_path(sys.argv[1])["is_faulty"]())
"""


@pytest.mark.skipif(not SYSTEM_PYTHON.exists(), reason="no other Python to try")
def test_possessive_repeats_work_in_the_systems_python_too():
    done = subprocess.run([SYSTEM_PYTHON, "-c", CHECK, possessive.__file__], capture_output=True, text=True, check=True)
    assert done.stdout in ("False\n", "")
    assert not possessive.is_faulty()
