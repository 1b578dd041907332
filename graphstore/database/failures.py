"""The driver's errors, as messages that name the cause and the cure."""

from neo4j.exceptions import (
    AuthError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from ...analytics.errors import LidgraphError

DRIVER_ERRORS = (Neo4jError, DriverError)
_AGAIN = "then run the command again."


class Unreachable(LidgraphError):
    """The server does not answer."""


class TooLarge(LidgraphError):
    """A transaction needs more memory than the server gives it."""


def _code(error: Exception) -> str:
    return (error.code or "").rpartition(".")[2] if isinstance(error, Neo4jError) else ""


def _is_outage(error: Exception) -> bool:
    lost = isinstance(error, ServiceUnavailable | SessionExpired | IncompleteCommit)
    return lost or _code(error) in ("DatabaseUnavailable", "Terminated", "LockClientStopped")


def _is_read_only(error: Exception) -> bool:
    return _code(error) in ("ForbiddenOnReadOnlyDatabase", "WriteOnReadOnlyAccessDatabase", "Forbidden")


def _is_too_large(error: Exception) -> bool:
    return "OutOfMemory" in _code(error) or _code(error) == "TransactionMemoryLimit"


def may_pass(error: Neo4jError | DriverError) -> bool:
    """Whether the same transaction could work a moment later."""
    return _is_outage(error) or (error.is_retryable() and not _is_too_large(error) and not _is_read_only(error))


def explain(error: Exception, address: str) -> LidgraphError:
    text = (error.message or "") if isinstance(error, Neo4jError) else str(error)
    text = text.strip().partition("\n")[0]
    if isinstance(error, AuthError) or _code(error) == "AuthenticationRateLimit":
        return LidgraphError(f"Neo4j at {address} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
    if _is_outage(error):
        return Unreachable(f"Neo4j at {address} does not answer. Start it or check NEO4J_URI, {_AGAIN}")
    if _is_too_large(error):
        return TooLarge(f"Neo4j at {address} ran out of memory. Give it a larger heap, {_AGAIN}")
    if _is_read_only(error):
        return LidgraphError(f"This connection to {address} is read-only. Use --no-write, or one that may write.")
    if _code(error) == "AccessMode":
        return LidgraphError("This query writes to the database. Add --write to allow that.")
    if _code(error) == "DatabaseNotFound":
        return LidgraphError(f"Neo4j at {address} has no such database. Check NEO4J_DATABASE.")
    if isinstance(error, Neo4jError) and ".DatabaseError." in (error.code or ""):
        return LidgraphError(f"Neo4j failed: {text.rstrip('.')}. Check its disk space and its log, {_AGAIN}")
    return LidgraphError(f"Neo4j: {text}")
