"""Each peer runs in an environment of its own, through `run.py`. They need an older Python than lidgraph does."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import work_folder

REQUIREMENTS = {
    "pecanpy": ["pecanpy==2.0.9", "numpy<2"],
    "fastnode2vec": ["fastnode2vec==0.0.7"],
    # Its later wheels use AVX-512 without asking, and so crash on many processors.
    "ensmallen": ["ensmallen==0.8.94", "numpy<2", "setuptools<80"],
    "cdlib": ["cdlib==0.4.0"],
}


def python_for(peer):
    folder = work_folder("peers", peer)
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        subprocess.run([os.environ.get("LIDGRAPH_PEER_PYTHON", "python3.11"), "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *REQUIREMENTS[peer]], check=True)
        (folder / "ready").touch()
    return python


def run_peer(peer, graph, threads):
    """The peer's own timing of its work, imports and compilation apart, and its result."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "edges.tsv"), np.column_stack(graph.pairs[:2]), "%d", "\t")
        script = Path(__file__).with_name("run.py")
        done = subprocess.run(
            [python_for(peer), "-I", script, peer, str(graph.size), str(threads)],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise SystemExit(f"{peer} ended with status {done.returncode}\n{done.stderr}")
        with np.load(Path(folder, "result.npz")) as saved:
            return float(saved["seconds"]), saved["result"]
