"""A real Ray cluster of two nodes, on loopback alone. Run as a program, it holds one until its input ends."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # every part then takes 127.0.0.1 for its address
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}


class Cluster:
    def __init__(self, process):
        self._process = process
        self.address = self._hear()

    def kill_a_node(self):
        print("kill", file=self._process.stdin, flush=True)
        self._hear()

    def _hear(self):
        return next(line.split()[1] for line in self._process.stdout if line.startswith("cluster: "))


@contextmanager
def two_nodes():
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as home:
        # Without this file the head asks cloud metadata servers where it runs, even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        environment = os.environ | SETTINGS | {"HOME": home, "RAY_TMPDIR": home, "TMPDIR": home}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-P", __file__], env=environment, cwd=home, **pipes) as process:
            yield Cluster(process)


def _hold():
    from ray import cluster_utils

    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
    cluster = cluster_utils.Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        second = cluster.add_node(**node)
        print("cluster:", cluster.address, flush=True)
        for _ in sys.stdin:
            cluster.remove_node(second, allow_graceful=False)
            print("cluster: killed", flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _hold()
