import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public graphs."""
    if "LIDGRAPH_DATA" not in os.environ:
        pytest.skip("LIDGRAPH_DATA does not name a folder of public graphs")
    return Path(os.environ["LIDGRAPH_DATA"])
