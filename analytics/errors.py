"""The one error that users are meant to see."""


class LidgraphError(Exception):
    """A problem that the user can fix. The message is one line that names the cause and the cure."""
