"""The connection, the catalog, and bulk reads and writes."""
