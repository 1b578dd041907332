# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.15-slim

# Set to [postgres,diagram] for the Diagram methods, which adds several gigabytes.
ARG EXTRAS="[postgres]"
COPY pyproject.toml README.md __init__.py py.typed /src/
COPY analytics /src/analytics
COPY graphstore /src/graphstore
COPY cli /src/cli
RUN pip install --no-cache-dir "/src${EXTRAS}" && rm -r /src \
    && useradd --create-home --uid 1000 lidgraph

USER lidgraph
WORKDIR /home/lidgraph
ENV LIDGRAPH_HOME=/home/lidgraph/state NUMBA_CACHE_DIR=/home/lidgraph/state/kernels
RUN mkdir state

HEALTHCHECK --interval=30s --timeout=20s --start-period=30s CMD ["lidgraph", "query", "RETURN 1"]
ENTRYPOINT ["lidgraph"]
CMD ["serve"]
