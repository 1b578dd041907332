"""The lidgraph command."""
