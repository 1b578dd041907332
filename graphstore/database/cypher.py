"""Users' text inside Cypher. Values travel as parameters; only names and stored queries need these."""

from ...analytics.errors import LidgraphError

# Neo4j decodes \uXXXX before it parses, even between quotes, so a backslash is written that way itself.
_BACKSLASH = "\\u005C"
LONGEST_NAME = 200


def quote(name: str) -> str:
    """A label, type, property or index name."""
    return "`" + name.replace("\\", _BACKSLASH).replace("`", "``") + "`"


def literal(text: str) -> str:
    """A string, for a query that is saved to a file and so can have no parameters."""
    return "'" + text.replace("\\", _BACKSLASH * 2).replace("'", _BACKSLASH + "'") + "'"


def check_name(name: object, what: str) -> str:
    """Refuse what Neo4j cannot hold as a name."""
    if not (isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME and name.isprintable()):
        raise LidgraphError(f"{what} must be 1 to {LONGEST_NAME} printable characters, not {name!r:.80}.")
    return name
