"""Natural communities and the LID scores built on them."""
