"""Run a job's tasks on a Dask distributed cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .errors import LidgraphError


class _Sealed:
    """Keeps Dask from taking a task's arguments apart in search of futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _keep(sealed: _Sealed) -> _Sealed:
    return sealed


def _call(function: Callable[[Any, Any], Any], shared: _Sealed, item: _Sealed) -> Any:
    return function(shared.value, item.value)


def spread(address: str, function: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]) -> Iterator[Any]:
    """``function(shared, item)`` of each item, in order."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise LidgraphError("--cluster needs Dask. Install lidgraph with its cluster extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError) as error:
        raise LidgraphError(f"No Dask scheduler with a worker answers at {address}. Check --cluster.") from error
    with client:
        # As a task's result, and unlike scattered data, this can be made again if its worker dies.
        common = client.submit(_keep, _Sealed(shared), pure=False)
        futures = [client.submit(_call, function, common, _Sealed(item), pure=False) for item in items][::-1]
        try:
            while futures:
                yield futures.pop().result()
        except KilledWorker as error:
            raise LidgraphError("A task killed one Dask worker after another. Give them more memory.") from error
