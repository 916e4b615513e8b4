import pytest

from affray.scan.cluster import ClusterPool
from tests.scan import faults
from tests.scan.scenes import assert_same, scan
from tests.videos import write_video

distributed = pytest.importorskip("distributed")


def test_a_worker_that_dies_mid_run_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFRAY_CACHE_MB", "0")
    video = write_video(tmp_path / "a.mp4", 200, rate=5, gop=10)
    [local] = scan(video)
    monkeypatch.setattr("affray.scan.tasks.analyse", faults.crash_once)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        pool = ClusterPool(cluster.scheduler_address)
        remote, missing = scan(video, tmp_path / "gone.mp4", pool=pool)
    assert (tmp_path / "a.mp4.crashed").exists()
    assert_same(local, remote)
    assert missing.status == "unreadable"
