"""Write the lock files of the local server and of the tests' JDBC driver: coordinates and SHA-256 sums.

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
JDBC = "org.neo4j:neo4j-jdbc:6.8.0"
ROOT = Path(__file__).resolve().parents[1]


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
    lock(resolve(SERVER), ROOT / "graphstore/local/server.lock")
    lock({BROWSER: resolve(BROWSER)[BROWSER]}, ROOT / "graphstore/local/browser.lock")
    lock(resolve(JDBC), ROOT / "tests/store/jdbc.lock")
