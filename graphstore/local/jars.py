"""Fetch the server's jars from Maven, and hold each against its pinned SHA-256 sum."""

import hashlib
import logging
import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ...analytics.errors import LidgraphError
from ...analytics.runtime import Progress, Runtime


class Jar(NamedTuple):
    group: str
    artifact: str
    version: str
    classifier: str
    sha256: str

    def path(self, folder: Path) -> Path:
        name = "-".join(filter(None, [self.artifact, self.version, self.classifier]))
        return folder.joinpath(*self.group.split("."), self.artifact, self.version, f"{name}.jar")

    def is_whole(self, folder: Path) -> bool:
        path = self.path(folder)
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def locked_jars(name: str, folder: Path = Path(__file__).parent) -> list[Jar]:
    """The jars of a lock file, such as ``server.lock``."""
    jars = []
    for line in (folder / f"{name}.lock").read_text().splitlines():
        coordinate, sha256 = line.split()
        group, artifact, version, *classifier = coordinate.split(":")
        jars.append(Jar(group, artifact, version, "".join(classifier), sha256))
    return jars


def _download(folder: Path, jar: Jar) -> None:
    from jgo.maven import MavenContext

    mirror = os.environ.get("LIDGRAPH_MAVEN_MIRROR", "").rstrip("/")
    maven = MavenContext(repo_cache=folder, local_repos=[], remote_repos={"mirror": mirror} if mirror else None)
    artifact = maven.project(jar.group, jar.artifact).at_version(jar.version).artifact(classifier=jar.classifier)
    cause = ""
    for _ in range(3):
        jar.path(folder).unlink(missing_ok=True)  # jgo would trust a half-written file
        try:
            artifact.resolve()
            cause = "its SHA-256 sum is not the pinned one"
        except (OSError, RuntimeError, ValueError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
        if jar.is_whole(folder):
            return
    jar.path(folder).unlink(missing_ok=True)
    raise LidgraphError(
        f"Could not download Neo4j ({jar.path(folder).name}: {cause}). Check the network and try again, "
        "set LIDGRAPH_MAVEN_MIRROR to a Maven mirror, or set NEO4J_URI to another server."
    )


def fetch_jars(jars: list[Jar], folder: Path, progress: Progress) -> list[Path]:
    """The jars' paths, once each that is missing or damaged has been downloaded."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        missing = [jar for jar in jars if not jar.is_whole(folder)]
        if missing:
            logging.getLogger("lidgraph").info("Downloading Neo4j Community (GPLv3) to %s.", folder)
            runtime = Runtime(8, progress)
            list(runtime.track("Downloading Neo4j", runtime.map(partial(_download, folder), missing), len(missing)))
    return [jar.path(folder) for jar in jars]
