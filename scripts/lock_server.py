"""Write the lock files of the local server: each jar's Maven coordinate and SHA-256 sum.

For maintainers; it needs Maven. Run it after changing a version below:

    python scripts/lock_server.py
"""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

SERVER = "org.neo4j:neo4j:5.26.30"
BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"
FOLDER = Path(__file__).resolve().parent.parent / "graphstore" / "local"


def resolve(*coordinates: str) -> dict[str, Path]:
    """The run-time jars of ``coordinates``, keyed by ``group:artifact:version[:classifier]``."""
    entry = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>lock</groupId><artifactId>lock</artifactId>"
            "<version>1</version><dependencies>"
            + "".join(entry.format(*coordinate.split(":")) for coordinate in coordinates)
            + "</dependencies></project>"
        )
        goal = ["dependency:list", "-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(["mvn", "-q", "-B", *goal, "-DoutputFile=jars"], cwd=folder, check=True)
        listing = Path(folder, "jars").read_text()
    pattern = r"([\w.-]+):([\w.-]+):jar(:[\w.-]+)?:([\w.-]+):(?:compile|runtime):(\S+\.jar)"
    return {
        f"{group}:{artifact}:{version}{classifier}": Path(path)
        for group, artifact, classifier, version, path in re.findall(pattern, listing)
    }


def lock(jars: dict[str, Path], target: Path) -> None:
    lines = [f"{name} {hashlib.sha256(path.read_bytes()).hexdigest()}\n" for name, path in jars.items()]
    target.write_text("".join(sorted(lines)))


if __name__ == "__main__":
    lock(resolve(SERVER), FOLDER / "server.lock")
    lock({BROWSER: resolve(BROWSER)[BROWSER]}, FOLDER / "browser.lock")
