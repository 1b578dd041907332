import os
import pty
import re
import shlex
import subprocess
import sys
from json import loads

import pytest

from tests.browser import chromium_page
from tests.tools import LIDGRAPH, clustered, command, command_json, links, refusal

pytestmark = pytest.mark.usefixtures("server")


def test_run_ends_with_a_query_that_works(name):
    done = command("run", "example:lesmis", "--graph", name + " x")
    assert done.returncode == 0 and re.search(r"nodes +77", done.stdout) and "\x1b" not in done.stdout + done.stderr
    rows = command_json(*shlex.split(done.stdout.splitlines()[-1])[1:])
    assert (
        len(rows) == 10 and 0 <= rows[0]["n.lid_n2v_rw_trust"] < rows[9]["n.lid_n2v_rw_trust"] and "n.nc_lid" in rows[0]
    )


@pytest.mark.parametrize("json", [["--json"], []])
def test_every_command_prints_its_result(name, tmp_path, json):
    steps = {
        f"load example:karate --graph {name}": "78",
        f"score {name} --node 0 --node 33": "nc_members",
        f"score {name}": "mean_nc_lid",
        f"embed {name} --method node2vec --dim 8 --no-index": "mean_f1",
        f"tune {name} --method node2vec --p 1,2 --q 1 --dim 4 --dim 8": "trials",
        f"evaluate {name} --task clustering --class-property club": "modularity",
        f"analyse {name}": "betweenness",
        f"similar {name} 0 --top 2": "distance",
        f"suggest {name} 0": "probability",
        f"trust {name} --embedding node2vec": "mean_trust",
        f"evaluate {name} --task suggestions --embedding node2vec": "resource allocation",
        f"export {name} --out {tmp_path}/out.csv": "node2vec_f1",
        f"bi {name}": "jdbc:neo4j://",
        f"attach {name}b --label {name} --rel LINK --key id": "78",
        f"run {name}b --method fastrp --no-write": "mean_f1",
        f"load example:karate --graph {name} --sync": "new_links" if json else "lidgraph refresh",
        f"info {name}": "complete",
        f"drop {name}": "deleted_nodes",
    }
    for step, word in steps.items():
        done = command(*step.split(), *json)
        assert done.returncode == 0 and word in str(loads(done.stdout) if json else done.stdout), (step, done.stderr)


def test_query_is_read_only_unless_asked(name):
    assert "--write" in refusal("query", f"CREATE (:{name})")
    rows = command_json("query", f"CREATE (n:{name} {{day: date('2020-01-02')}}) RETURN n, 0.0 / 0.0 AS nan", "--write")
    assert rows == [{"n": {"day": "2020-01-02"}, "nan": None}]


def test_users_text_cannot_steer_the_terminal():
    done = command("query", r"RETURN '[red]\u001b[2JЖ' AS text", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert done.stdout.splitlines()[1] == r"[red]\x1b[2J\u0416"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("load nowhere.csv --graph G", "nowhere.csv"),
        ("score Missing", "no graph 'Missing'"),
        ("embed Missing --dim 0", "--dim must be"),
        ("embed Missing --dim many", "--dim"),
        ("embed Missing --dropout 0.1", "no option --dropout"),
        ("query RETRUN", "Invalid input"),
        ("frobnicate", "No such command"),
    ],
)
def test_a_mistake_gets_one_line(arguments, words):
    assert words in refusal(*arguments.split())


def test_progress_shows_on_a_terminal(graph):
    graph.load(clustered(3000))
    ours, theirs = pty.openpty()
    arguments = [LIDGRAPH, "embed", graph.name, "--no-write", "--epochs", "10", "--threads", "1"]
    with subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        shown = b""
        while b"Training" not in shown:
            shown += os.read(ours, 4096)
        process.kill()
    assert b"%" in shown


def test_help_imports_nothing_heavy():
    script = "import sys, lidgraph.cli.main; print([m for m in ('numpy', 'neo4j', 'rich') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_report_of_a_stored_graph_keeps_text_as_text(graph, tmp_path):
    graph.run(links(("<script>", "b"), ("b", "c"), ("c", "d"), ("d", "b")))
    command_json("report", graph.name, "--out", tmp_path / "report.html")
    with chromium_page() as page:
        errors = []
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "report.html").as_uri())
        assert "<script>" in page.inner_text("body") and page.locator(".main-svg").count() and not errors
