"""Jobs made in Cypher, run by real worker processes."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from lidgraph.graphstore import connect
from lidgraph.graphstore.database.holders import holding, is_alive
from lidgraph.graphstore.service import queue
from tests.store.rivals import open_transaction
from tests.tools import QUICK, Meddler, clustered, start, wait_until

SLOW = {"command": "embed", "method": "node2vec", "epochs": 10_000}


@pytest.fixture
def jobs(cypher, name):
    class Jobs:
        def add(self, **request):
            cypher("CREATE (j:LidJob) SET j = $request", request={"graph": name} | request)

        def all(self):
            return [row["j"] for row in cypher("MATCH (j:LidJob) RETURN j ORDER BY j.id")]

        def training(self):
            return [job for job in self.all() if job.get("phase") == "Training" and job["progress"] > 0]

    yield Jobs()
    cypher("MATCH (j:LidJob) DELETE j")


@pytest.fixture
def worker(server):
    started = []
    yield lambda *options: started.append(start("serve", "--poll", 0.05, "--json", *options)) or started[-1]
    for process in started:
        process.kill()
        process.communicate()


def test_each_command_runs_and_reports_its_run(store, karate, jobs, cypher):
    requests = {
        "score": {"alpha": 1},
        "embed": QUICK,
        "evaluate": {},
        "tune": {"p": [1, 2], "q": 1, "dim": 4},
        "analyse": {"write": True},
        "trust": {},
        "suggest": {"all": True, "top": 2},
        "similar": {"all": True, "top": 2},
        "classify": {"class_property": "club"},
    }
    for number, (command, options) in enumerate(requests.items()):
        jobs.add(id=number, command=command, **options)
    assert store.serve(drain=True) == {"complete": len(requests), "failed": 0}
    for job in jobs.all():
        assert (job["status"], job["progress"], json.loads(job["figures"])["nodes"]) == ("complete", 1, 34)
        assert cypher("MATCH (r:LidRun {id: $id}) RETURN r.kind AS kind", id=job["run"]) == [{"kind": job["command"]}]


def test_of_jobs_seen_together_those_that_others_build_on_go_first(store, karate, jobs):
    jobs.add(id=2, command="similar", all=True)
    jobs.add(id=1, command="embed", **QUICK)
    jobs.add(id=0, command="score", alpha=0.9)
    assert store.serve(drain=True) == {"complete": 3, "failed": 0}
    assert [job["id"] for job in sorted(jobs.all(), key=lambda job: job["started"])] == [0, 1, 2]


def test_a_job_that_brings_its_time_keeps_its_place(store, karate, jobs, cypher):
    for number, command in enumerate(["suggest", "score"]):
        request = {"id": number, "graph": karate.name, "command": command} | ({} if number else {"all": True})
        cypher("CREATE (j:LidJob {status: 'queued', queued: datetime()}) SET j += $request", request=request)
    assert store.serve(drain=True) == {"complete": 2, "failed": 0}
    first, second = jobs.all()
    assert first["finished"] <= second["started"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"command": "embed", "dim": -1}, "dim must be a whole number from"),
        ({"command": "embed", "dim": "50"}, "dim must be"),
        ({"command": "score", "colour": "red"}, "no option colour"),
        ({"command": "score", "graph": "Missing"}, "no graph 'Missing'"),
        ({"command": "score", "graph": 7}, "name must be"),
        ({"command": "load", "file": "edges.csv"}, "must be one of score"),
        ({"command": "export", "out": "out.csv"}, "must be one of score"),
        ({"command": "query", "cypher": "CREATE ()"}, "must be one of score"),
        ({"command": "score", "cluster": "anywhere"}, "cannot name a network address"),
        ({"command": "score", "force": True}, "Leave out force"),
        ({"command": "score", "out": "out.csv"}, "cannot name a file"),
        ({}, "must be one of score"),
    ],
)
def test_a_bad_job_fails_with_a_message_that_names_its_property(store, karate, jobs, asked, words):
    jobs.add(**asked)
    assert store.serve(drain=True) == {"complete": 0, "failed": 1}
    (job,) = jobs.all()
    assert job["status"] == "failed" and words in job["error"]


def test_two_workers_never_take_one_job(karate, jobs, worker, cypher):
    workers = [worker(), worker()]
    for process in workers:
        assert "Waiting" in process.stderr.readline()
    for number in range(12):
        jobs.add(command="embed", method="node2vec", name=f"e{number}", index=False, **QUICK)
    wait_until(lambda: {job.get("status") for job in jobs.all()} == {"complete"})
    for process in workers:
        process.terminate()
    assert sum(json.loads(process.communicate()[0])["complete"] for process in workers) == 12
    assert len(cypher("MATCH (r:LidRun {graph: $graph, kind: 'embed'}) RETURN r.id", graph=karate.name)) == 12


def test_sigterm_requeues_and_a_dead_workers_job_is_taken_up(graph, jobs, worker, cypher):
    graph.load(clustered(2000))
    jobs.add(**SLOW)
    first = worker()
    assert wait_until(jobs.training)[0]["status"] == "running"
    first.terminate()
    assert first.wait(10) == 0 and jobs.all()[0]["status"] == "queued"
    second = worker()
    wait_until(jobs.training)
    second.send_signal(signal.SIGKILL)
    second.wait()
    cypher("MATCH (j:LidJob) SET j.epochs = 1")
    assert worker("--drain").wait(120) == 0
    assert (jobs.all()[0]["status"], jobs.all()[0]["attempts"]) == ("complete", 2)
    assert [run["status"] for run in graph.info()["runs"]] == ["complete", "interrupted", "interrupted", "complete"]


def test_a_silent_worker_on_another_machine_loses_its_job(store, karate, jobs, cypher):
    for number, (silence, attempts) in enumerate([(1, 1), (200, 1), (200, 3)]):
        jobs.add(
            id=number, command="score", status="running", token=f"t{number}", machine="elsewhere", attempts=attempts
        )
        cypher("MATCH (j:LidJob {id: $id}) SET j.heartbeat = timestamp() - 1000 * $silence", id=number, silence=silence)
    store.serve(drain=True)
    assert [job["status"] for job in jobs.all()] == ["running", "complete", "failed"]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("DELETE j", []),
        ("SET j.status = 'cancelled'", [("cancelled", None)]),
        ("SET j.token = 'theirs', j.machine = 'elsewhere'", [("running", "theirs")]),
    ],
)
def test_a_job_that_is_deleted_cancelled_or_taken_over_stops(store, karate, jobs, cypher, change, left):
    def meddle():
        wait_until(jobs.training)
        jobs.add(id=0, command="score")
        cypher(f"MATCH (j:LidJob {{id: 1}}) {change}")

    jobs.add(id=1, **SLOW | {"walks": 1000})
    with ThreadPoolExecutor(1) as pool:
        meddling = pool.submit(meddle)
        assert store.serve(drain=True, poll=0.05) == {"complete": 1, "failed": 0}
    meddling.result()
    assert [(job["status"], job.get("token")) for job in jobs.all()] == [("complete", None), *left]
    assert [run["status"] for run in karate.info()["runs"] if run["kind"] == "embed"] == ["interrupted"]


ODD_VALUES = [
    *("null", "'abc'", "-5", "9223372036854775807", "-9223372036854775808", "1e300", "0.0 / 0.0", "true", "[1, 2]"),
    *("['a']", "date()", "date('+999999999-01-01')", "duration('P1D')", "point({x: 1, y: 2})"),
]


def test_no_record_crashes_a_worker_or_blocks_the_queue(store, jobs, cypher):
    with holding() as holder:
        here = holder["machine"]
    names = [name for name in (*queue.BOOKKEEPING, "graph", "command") if name not in ("status", "machine")]
    cypher(
        f"UNWIND [{', '.join(ODD_VALUES)}] AS value UNWIND ['running', 'queued', null, value] AS status "
        "UNWIND [value, $here] AS machine "
        f"CREATE (:LidJob {{status: status, machine: machine, {', '.join(f'{name}: value' for name in names)}}})",
        here=here,
    )
    assert store.serve(drain=True, poll=0.05) == {"complete": 0, "failed": 6 * len(ODD_VALUES) + 2}
    assert not cypher("MATCH (j:LidJob) WHERE coalesce(j.status, 'queued') IN ['queued', 'running'] RETURN 1")


def test_a_running_job_with_a_made_up_holder_is_run(store, karate, jobs):
    jobs.add(command="score", status="running", token="abc")
    assert store.serve(drain=True) == {"complete": 1, "failed": 0}


def test_a_holder_of_any_shape_is_judged():
    with holding() as holder:
        assert is_alive(holder) and not is_alive({})
        for name in holder.keys() - {"born"}:
            assert not any(is_alive(holder | {name: value}) for value in (None, [1], "x", -1, 2**63 - 1, 0.5))


def test_locked_jobs_do_not_stall_the_others(store, karate, jobs, monkeypatch):
    monkeypatch.setattr(store.db, "patience", 0.1)
    jobs.add(id=0, command="score")
    jobs.add(id=1, command="score", status="running")
    with open_transaction("MATCH (j:LidJob) SET j.id = j.id"):
        jobs.add(id=2, command="score")
        assert store.serve(drain=True, poll=0.05) == {"complete": 1, "failed": 0}
        assert [job.get("status") for job in jobs.all()] == [None, "running", "complete"]
    assert store.serve(drain=True) == {"complete": 2, "failed": 0}


def test_the_ending_of_a_locked_job_is_written_later(store, name, jobs):
    jobs.add(command="score")
    line = queue.Queue(store.db)
    line.admit()
    with holding() as holder, open_transaction() as rival:
        ticket = line.take(holder)
        rival.run("MATCH (j:LidJob) SET j.id = 1").consume()
        line.release(ticket, {"status": "complete"})
    line.admit()
    assert jobs.all()[0]["status"] == "running" and not line.is_drained()
    wait_until(lambda: line.catch_up() or jobs.all()[0]["status"] == "complete")


def test_a_job_whose_result_stays_busy_fails_in_the_end(store, karate, jobs, monkeypatch):
    monkeypatch.setattr(queue, "MOST_DEFERRALS", 2)
    monkeypatch.setattr(store.db, "patience", 0.1)
    jobs.add(command="embed", **QUICK)
    with connect(progress=Meddler("Training", lambda: store.serve(drain=True, poll=0.05))) as other:
        other.graph(karate.name).embed(**QUICK)
    (job,) = jobs.all()
    assert job["status"] == "failed" and "put off 2 times" in job["error"] and "busy" in job["error"]


def test_a_job_that_stays_blocked_fails_in_the_end(store, karate, jobs, monkeypatch):
    monkeypatch.setattr(store.db, "patience", 0.1)
    jobs.add(command="score")
    with open_transaction(f"MATCH (n:{karate.name}) SET n.theirs = 1"):
        assert store.serve(drain=True) == {"complete": 0, "failed": 1}
    assert "after 3 attempts" in jobs.all()[0]["error"] and "lock" in jobs.all()[0]["error"]
