"""A real Ray cluster on 127.0.0.1."""

import os
import signal

import psutil
import pytest
import ray

import polivec
from audit import cluster


@pytest.fixture
def address(monkeypatch, tiny_bundle):
    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER
    # Even with the dashboard and statistics off, that process would ask cloud metadata addresses.
    monkeypatch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
    started = ray.init(
        "local",
        num_cpus=2,
        include_dashboard=False,
        _node_ip_address="127.0.0.1",
        object_store_memory=100 * 2**20,
    )
    yield started.address_info["gcs_address"]
    ray.shutdown()


def test_two_workers_of_which_one_is_killed_equal_the_local_scan(
    address, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr(cluster, "_CORES_A_WORKER", 1)
    rounds, killed = cluster.rounds_on_ray, []

    def killing(*arguments):
        for scored in rounds(*arguments):
            if not killed:
                family = psutil.Process().children(recursive=True)
                killed.extend(p.pid for p in family if "MapWorker" in " ".join(p.cmdline()))
                os.kill(killed[0], signal.SIGKILL)
            yield scored

    monkeypatch.setattr(cluster, "rounds_on_ray", killing)
    texts = list(polivec.load_dataset(split="test")["text"])
    options = {"texts": texts, "model": tiny, "runs": tmp_path, "ask": 0, "axes": "civil"}
    run = polivec.scan(name="ray", ray=address, **options)
    polivec.scan(name="local", **options)
    sql = "SELECT doc, passage, pole, score FROM passages WHERE run = ? ORDER BY doc, passage"
    assert len(killed) == 2
    assert run.query(sql, ["ray"]) == [
        pytest.approx(row, abs=1e-4) for row in run.query(sql, ["local"])
    ]
