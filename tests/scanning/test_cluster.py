import os
import socket
import sys

import psutil
import pytest

from archesong import ArchesongError, scan
from tests.scanning.fields import tables

distributed = pytest.importorskip("distributed")


def test_a_cluster_equals_the_local_run_also_when_a_worker_dies(model, survey, scanned, tmp_path):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        address = cluster.scheduler_address
        scan(model, survey, tmp_path / "calm", scheduler=address, block_seconds=20)
        assert tables(tmp_path / "calm") == tables(scanned.folder)

        with distributed.Client(cluster) as client:
            victims = list(client.run(os.getpid).values())[:1]

        def kill_one(fraction, message):
            if 0.1 < fraction < 0.5 and victims:
                psutil.Process(victims.pop()).kill()

        options = {"scheduler": address, "block_seconds": 5, "progress": kill_one}
        scan(model, survey, tmp_path / "rough", **options)
        assert not victims
        assert tables(tmp_path / "rough") == tables(scanned.folder)


def test_a_missing_scheduler_is_named(model, survey, tmp_path, monkeypatch):
    monkeypatch.setattr("archesong.survey.cluster._CONNECTING_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ArchesongError, match=f"No Dask scheduler answers at {address}"):
            scan(model, survey, tmp_path, scheduler=address)


def test_without_dask_the_extra_is_named(model, survey, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ArchesongError, match=r"archesong\[dask\]"):
        scan(model, survey, tmp_path, scheduler="unused")
