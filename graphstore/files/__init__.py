"""Graphs from files and Python objects, and results back to files."""
