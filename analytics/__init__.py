"""The mathematics, on arrays. `score` and `embed` take a networkx graph or a SciPy matrix."""

from typing import TYPE_CHECKING, Any

from .errors import LidgraphError

if TYPE_CHECKING:
    from .api import embed, score

__all__ = ["LidgraphError", "embed", "score"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that reading the settings does not cost the import of Numba.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
