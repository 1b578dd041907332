"""The Neo4j server that lidgraph fetches and runs by itself."""
