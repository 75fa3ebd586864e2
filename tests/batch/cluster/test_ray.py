import json
import os
import signal
import socket
import sys
import threading
import time

import pytest

from support.cluster import SETTINGS, two_nodes
from support.project import is_running
from support.server import Says, replacing

pytestmark = pytest.mark.xdist_group("ray")
ITEMS = [{"id": f"n{number}", "text": f"Note {number} has teh fault."} for number in range(16)]
# The script is the project's, so it must have been sent along. It notes which process ran it.
CHECK = '#!/bin/sh\necho $1 >> {log}\n! grep -Hn teh "$2"\n'


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as running:
        yield running


@pytest.fixture
def batch(project, tmp_path):
    project.write_lines("items.jsonl", ITEMS)
    project.write("check.sh", CHECK.format(log=tmp_path / "workers"))
    project.server.script = replacing("teh", "the")

    def run(*arguments):
        flags = "--output", "out.jsonl", "--check", "sh check.sh $PPID {files}", "--json", *project.model
        flags += ("--no-sandbox",)  # or the check could keep no log
        process = project.spawn("batch", "items.jsonl", *flags, *arguments, env=os.environ | SETTINGS)
        out, err = process.communicate(timeout=240)
        assert "Traceback" not in err
        return json.loads(out), err

    run.workers = lambda: {int(line.split()[0]) for line in (tmp_path / "workers").read_text().splitlines()}
    return run


def comparable(rows):
    return [{key: row[key] for key in ("id", "text", "passed", "stop", "fixed", "findings", "loss")} for row in rows]


def test_a_cluster_gives_the_results_of_one_machine(project, cluster, batch):
    assert batch("--ray", cluster.address)[0]["error"] is None
    there = project.rows
    assert len(batch.workers()) == 2
    (project.folder / "out.jsonl").unlink()
    batch()
    assert comparable(there) == comparable(project.rows)
    assert [row["text"] for row in there] == [item["text"].replace("teh", "the") for item in ITEMS]


def test_a_workers_checks_are_confined(project, server, cluster, tmp_path):
    port = server.root.rpartition(":")[2]
    prying = f"""import os, socket
assert "RAY_AUTH_TOKEN" not in os.environ
assert socket.socket().connect_ex(("127.0.0.1", {port}))
os.system("touch {tmp_path}/escaped")
"""
    project.write_lines("items.jsonl", [{"text": prying}])
    flags = "--output", "out.jsonl", "--check", f"{sys.executable} {{files}}", "--rounds", "0", "--ray", cluster.address
    with project.spawn("batch", "items.jsonl", *flags, env=os.environ | SETTINGS) as process:
        process.communicate(timeout=240)
    assert (process.returncode, (tmp_path / "escaped").exists()) == (0, False)


def once_midway(project, harm):
    """The server does `harm` while it holds the sixth request. It bills every request, answered or not."""
    fix, billed, lock = project.server.script, [], threading.Lock()

    def script(call):
        with lock:
            billed.append(400)
            if len(billed) == 6:
                harm()
        return Says(fix(call), input_tokens=380, output_tokens=20)

    project.server.script = script
    return billed


def test_the_cap_holds_when_the_workers_are_killed(project, cluster, batch):
    billed = once_midway(project, lambda: [os.kill(worker, signal.SIGKILL) for worker in batch.workers()])
    summary, err = batch("--ray", cluster.address, "--max-total-tokens", "7000")
    assert "A worker was lost" in err
    assert summary["stop"] == "tokens"
    assert 6 * 400 <= sum(billed) <= 7000
    summary, _ = batch("--ray", cluster.address)
    assert [(row["id"], row["passed"]) for row in project.rows] == [(item["id"], True) for item in ITEMS]


def test_no_item_is_lost_or_doubled_when_a_node_dies(project, cluster, batch):
    def kill_a_node():
        """A worker outlives its node by a moment, in which it could finish a batch this small."""
        cluster.kill_a_node()
        while all(map(is_running, batch.workers())):
            time.sleep(0.05)

    billed = once_midway(project, kill_a_node)
    summary, err = batch("--ray", cluster.address, "--max-total-tokens", "20000")
    assert "A worker was lost" in err
    assert (summary["stop"], summary["passed"]) == ("finished", 16)
    assert [row["id"] for row in project.rows] == [item["id"] for item in ITEMS]
    assert len(billed) <= 16 + 2, "only the requests that the node had in flight are sent again"


def test_a_cluster_that_is_not_there_is_named(project, batch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound and not listening, so it refuses
        summary, _ = batch("--ray", f"127.0.0.1:{ours.getsockname()[1]}")
    assert "no Ray cluster can be joined at 127.0.0.1" in summary["error"]
    assert not (project.folder / "out.jsonl").exists()
