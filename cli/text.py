"""Values as text for a terminal and for JSON."""

import json
import math
from typing import Any


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer the terminal."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def plain(value: Any) -> Any:
    """A value made of JSON's types. NaN and infinity become null."""
    if isinstance(value, dict):
        return {str(name): plain(item) for name, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple) and not hasattr(value, "iso_format"):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def as_json(value: Any) -> str:
    return json.dumps(plain(value))


def cell(value: Any, figure: bool = False) -> str:
    """A value for reading. A ``figure``, unlike a key, may have its thousands marked."""
    value = plain(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.1f}"
    if isinstance(value, list):
        more = f", ... ({len(value):,} in all)" if len(value) > 12 else ""
        return ", ".join(cell(item, figure) for item in value[:12]) + more
    if isinstance(value, dict):
        return ", ".join(f"{printable(name)} {cell(item, figure)}" for name, item in value.items())
    return f"{value:,}" if figure and isinstance(value, int) else printable(str(value))
