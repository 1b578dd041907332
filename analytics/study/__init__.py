"""The NC-LID paper's analysis, for any graph."""
