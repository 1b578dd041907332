"""Random-walk embeddings: node2vec and its LID-elastic variants."""
