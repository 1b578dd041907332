"""Which edits compile a kernel again, in a small package with a copy of the real kernel tools."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lidgraph import analytics

ANALYTICS = Path(analytics.__file__).parent
MODULES = {
    "__init__": "",
    "constants": "STEP = 1",
    "unrelated": "",
    "helpers": "from .constants import (\n    STEP,\n)\nfrom .jit import helper\n@helper\ndef step(): return STEP",
    "work": "from . import helpers\nfrom .jit import kernel\n@kernel\ndef work(): return helpers.step()",
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    for name in ("jit.py", "sources.py"):
        shutil.copy(ANALYTICS / "kernels" / name, folder)
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(package, **variables):
    """What the kernel returns in a new process, and what that logs."""
    script = "import logging; logging.basicConfig(level='INFO'); from package.work import work; print(work())"
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(package.parent), "XDG_CACHE_HOME": str(package.parent / "cache")} | variables
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=package.parent, env=env, text=True, capture_output=True, check=True
    )
    return int(done.stdout), done.stderr


def test_only_an_imported_module_outdates_a_kernel_and_the_old_code_goes(package):
    assert "Later runs reuse them" in run(package)[1]
    first = set(package.parent.rglob("*.nb?"))
    (package / "unrelated.py").write_text("OTHER = 2")
    assert run(package) == (1, "")
    (package / "constants.py").write_text("STEP = 20")
    assert run(package)[0] == 20
    second = set(package.parent.rglob("*.nb?"))
    assert len(first) == len(second) == 2 and not first & second
    assert not list(package.rglob("*.nb?"))


def test_kernels_run_with_no_folder_to_cache_them_in(package):
    blocked = package / "__pycache__"
    blocked.touch()  # Not even root can make a folder where a file is.
    value, log = run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert value == 1 and "NUMBA_CACHE_DIR" in log


def test_the_package_imports_itself_only_as_the_checksum_expects():
    for file in ANALYTICS.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                assert not ast.unparse(node).split()[1].startswith("lidgraph"), file
