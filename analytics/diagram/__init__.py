"""Diagram: direction-aware attributed embeddings."""
