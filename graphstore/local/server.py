"""Start, find and stop the local Neo4j."""

import json
import logging
import os
import secrets
import socket
import subprocess
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from ...analytics.errors import LidgraphError
from ...analytics.runtime import Progress
from .configuration import BOLT, HTTP, java_options, read_settings, server_settings
from .home import home_folder, private_folder, write_private
from .jars import fetch_jars, locked_jars
from .java import find_java

USERNAME = "neo4j"
_PATIENCE = 300


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _free_port(first: int) -> int:
    return next(port for port in range(first, 65536) if _is_free(port))


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


class LocalServer:
    """The Neo4j under a home folder. It outlives the process that starts it.

    There is no pid file to go stale: the server is whichever process names this home on its command line.
    """

    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or home_folder()).resolve()
        self.folder = self.home / "neo4j"
        self.log = self.folder / "console.log"
        self._conf = self.folder / "conf" / "neo4j.conf"
        self._password_file = self.folder / "password"

    def process(self) -> psutil.Process | None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.name().startswith("java") and f"--home-dir={self.folder}" in process.cmdline():
                    return process
        return None

    def _port(self, setting: str) -> int | None:
        address = read_settings(self._conf).get(setting)
        return int(address.rpartition(":")[2]) if address else None

    @property
    def uri(self) -> str | None:
        port = self._port(BOLT)
        return f"bolt://127.0.0.1:{port}" if port else None

    @property
    def password(self) -> str:
        return self._password_file.read_text().strip()

    def status(self, show_password: bool = False) -> dict[str, Any]:
        process, browser = self.process(), self._port(HTTP)
        status = {"running": process is not None, "uri": self.uri, "username": USERNAME}
        if show_password:
            status["password"] = self.password if self._password_file.exists() else None
        return status | {
            "browser": f"http://127.0.0.1:{browser}/browser/" if process and browser else None,
            "pid": process.pid if process else None,
            "home": str(self.home),
        }

    def _lock(self) -> FileLock:
        return FileLock(private_folder(self.folder) / "start.lock")

    def start(self, port: int | None = None, browser: bool = False, progress: Progress | None = None) -> None:
        """Return once the server answers. It is restarted if it runs without the port or Browser asked for."""
        with self._lock():
            process, last_port = self.process(), self._port(BOLT)
            if process is None or port not in (None, last_port) or (browser and not self._port(HTTP)):
                process = self._launch(port or last_port, browser, progress or Progress())
            self._await(process)

    def stop(self) -> bool:
        """Stop the server cleanly. False if it was not running."""
        with self._lock():
            return self._stop()

    def _stop(self) -> bool:
        process, deadline = self.process(), time.monotonic() + _PATIENCE
        if process is None:
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        while _alive(process):
            if time.monotonic() > deadline:
                raise LidgraphError(f"Neo4j (process {process.pid}) does not stop. See {self.log}.")
            time.sleep(0.05)
        return True

    def _launch(self, port: int | None, browser: bool, progress: Progress) -> psutil.Process:
        java = find_java()
        jars = locked_jars("server") + (locked_jars("browser") if browser else [])
        paths = fetch_jars(jars, Path(os.environ.get("LIDGRAPH_JARS") or self.home / "jars").resolve(), progress)
        paths += sorted(self.folder.glob("plugins/*.jar"))
        if port is None or port == self._port(BOLT) or _is_free(port):
            self._stop()
        # Each home has a port of its own, away from 7687, where the user's own Neo4j may come to listen.
        port = port or _free_port(17000 + zlib.crc32(bytes(self.home)) % 10000)
        if not _is_free(port):
            raise LidgraphError(
                f"Another program is using port {port}. Stop it, or move Neo4j with: lidgraph db start --port N"
            )
        settings = server_settings(port, _free_port(port + 1) if browser else None)
        settings |= read_settings(self.home / "neo4j.conf")
        private_folder(self._conf.parent)
        write_private(self._conf, "".join(f"{key}={value}\n" for key, value in settings.items()))
        class_path = self.folder / "class-path"
        write_private(class_path, "-cp " + json.dumps(os.pathsep.join(map(str, paths)), ensure_ascii=False))
        logging.getLogger("lidgraph").info("Starting the local Neo4j. 'lidgraph db stop' stops it.")
        command = [java, *java_options(), f"@{class_path}"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        with self.log.open("wb") as log:
            place: dict[str, Any] = {
                "stdin": subprocess.DEVNULL,
                "stdout": log,
                "stderr": log,
                "cwd": self.folder,
            }
            place["env"] = environment | {"NEO4J_HOME": str(self.folder)}
            self._set_password(command, place)
            command += ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={self.folder}"]
            command += [f"--config-dir={self._conf.parent}", "--console-mode"]
            return psutil.Popen(command, start_new_session=True, **place)

    def _set_password(self, java: list[str], place: dict[str, Any]) -> None:
        if self._password_file.exists():
            return
        if (self.folder / "data" / "databases").exists():
            raise LidgraphError(f"{self._password_file} is missing. Write the database's password into it.")
        draft = self.folder / "new-password"
        write_private(draft, secrets.token_hex(16))
        command = [*java, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", f"@{draft}"]
        if subprocess.run(command, check=False, **place).returncode:
            raise self._failure()
        draft.replace(self._password_file)

    def _await(self, process: psutil.Process) -> None:
        deadline = time.monotonic() + _PATIENCE
        ports = [port for port in (self._port(BOLT), self._port(HTTP)) if port]
        while not all(map(_answers, ports)):
            if not _alive(process) or time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.05)

    def _failure(self) -> LidgraphError:
        lines = [line.strip() for line in self.log.read_text(errors="replace").splitlines() if line.strip()]
        causes = [line for line in lines if "Caused by" in line or "ERROR" in line] or lines[:1] or ["no output"]
        return LidgraphError(f"The local Neo4j did not start ({causes[-1][:300]}). See {self.log}.")


def _alive(process: psutil.Process) -> bool:
    try:
        # A dying JVM's first thread turns zombie while the others still hold its port and files.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False
