"""Linear algebra that rounds the same way every time."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager:
    """Keep NumPy's BLAS to one thread, whose sums have one order. Our own threads share out the work."""
    return _libraries().limit(limits=1, user_api="blas")
