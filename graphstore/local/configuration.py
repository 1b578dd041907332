"""The local server's settings and its Java command line."""

import os
from pathlib import Path

import psutil

_OPENED = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
BOLT, HTTP = "server.bolt.listen_address", "server.http.listen_address"


def _share_of_memory(share: float, least: int, most: int) -> str:
    return f"{min(most, max(least, int(psutil.virtual_memory().total * share) >> 20))}m"


def java_options() -> list[str]:
    return [
        "-Xmx" + (os.environ.get("LIDGRAPH_HEAP") or _share_of_memory(1 / 8, 512, 4096)),
        "-XX:+ExitOnOutOfMemoryError",  # Out of heap, the server would hang for good.
        "--enable-native-access=ALL-UNNAMED",
        "-Dio.netty.tryReflectionSetAccessible=true",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
    ]


def server_settings(port: int, browser_port: int | None) -> dict[str, str]:
    settings = {
        "server.default_listen_address": "127.0.0.1",
        BOLT: f"127.0.0.1:{port}",
        "server.bolt.advertised_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "server.https.enabled": "false",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.memory.pagecache.size": _share_of_memory(1 / 8, 256, 16384),
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
        # Without this, stopping takes five times as long.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    if browser_port:
        settings |= {
            "server.http.enabled": "true",
            HTTP: f"127.0.0.1:{browser_port}",
            "server.http.advertised_address": f"127.0.0.1:{browser_port}",
        }
    return settings


def read_settings(path: Path) -> dict[str, str]:
    """The ``key=value`` lines of a Neo4j configuration file; none if there is no such file."""
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    pairs = (line.partition("=") for line in lines if "=" in line and not line.lstrip().startswith("#"))
    return {key.strip(): value.strip() for key, _, value in pairs}
