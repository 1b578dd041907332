"""Jobs made in Cypher, run by real worker processes."""

import json
import signal

import pytest

from tests.tools import QUICK, clustered, start, wait_until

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
    }
    for number, (command, options) in enumerate(requests.items()):
        jobs.add(id=number, command=command, **options)
    assert store.serve(drain=True) == {"complete": 5, "failed": 0}
    for job in jobs.all():
        assert (job["status"], job["progress"], json.loads(job["figures"])["nodes"]) == ("complete", 1, 34)
        assert cypher("MATCH (r:LidRun {id: $id}) RETURN r.kind AS kind", id=job["run"]) == [{"kind": job["command"]}]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"command": "embed", "dim": 0}, "--dim must be a whole number from 1"),
        ({"command": "embed", "dim": "50"}, "--dim must be"),
        ({"command": "score", "colour": "red"}, "no option --colour"),
        ({"command": "score", "graph": "Missing"}, "no graph 'Missing'"),
        ({"command": "score", "graph": 7}, "name must be"),
        ({"command": "load", "file": "edges.csv"}, "must be one of score"),
        ({"command": "export", "out": "out.csv"}, "must be one of score"),
        ({"command": "query", "cypher": "CREATE ()"}, "must be one of score"),
        ({"command": "score", "cluster": "anywhere"}, "cannot name a network address"),
        ({}, "must be one of score"),
    ],
)
def test_a_bad_job_fails_with_the_command_lines_message(store, karate, jobs, asked, words):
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
