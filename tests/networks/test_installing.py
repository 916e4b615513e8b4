import errno
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from hashlib import sha256
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from huggingface_hub import close_session, constants
from safetensors.numpy import save
from typer.testing import CliRunner

from affray.cli import app
from affray.core.errors import AffrayError, Cancelled
from affray.networks import catalogue, store
from affray.networks.installing import install, remove
from tests.networks.fakes import FILE, MATRIX, PATH, TOY

HALF = len(FILE) // 2
WRONG = FILE[:-1] + bytes([FILE[-1] ^ 1])


def kept():
    return sorted(path.name for path in store.folder().iterdir() if path.name != ".lock")


def put(path, content=FILE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def cancel_at(word):
    def progress(done, step):
        if step.startswith(word):
            raise Cancelled

    return progress


def test_it_installs_once_and_keeps_no_download(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "private")
    shares = []
    assert install([TOY], progress=lambda done, step: shares.append(done)) == [TOY]
    store.check(TOY)
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert kept() == ["toy.1"]
    assert len({path.stat().st_mode for path in store.location(TOY).iterdir()}) == 1
    assert install([TOY]) == [] and hub.starts == [0]
    assert not any("Authorization" in request.headers for request in hub.requests)


def test_a_second_install_is_refused_and_a_killed_one_is_resumed(hub, pytestconfig):
    hub.second_half.clear()
    script = "import tests.networks.fakes as f, affray.networks.installing as i; i.install([f.TOY])"
    with subprocess.Popen([sys.executable, "-c", script], cwd=pytestconfig.rootpath) as first:
        try:
            while not store.downloaded(TOY):
                assert first.poll() is None
                time.sleep(0.02)
            for change in (install, remove):
                with pytest.raises(AffrayError, match="Another Affray is installing"):
                    change([TOY])
        finally:
            first.kill()
    had = store.downloaded(TOY)
    assert not store.is_installed(TOY)
    hub.second_half.set()
    install([TOY])
    assert hub.starts == [0, had] and kept() == ["toy.1"]


@pytest.mark.parametrize("step", ["Downloading", "Hashing", "Building"])
def test_cancelling_installs_nothing_and_loses_no_download(hub, step):
    with pytest.raises(Cancelled):
        install([TOY], progress=cancel_at(step))
    assert set(kept()) <= {"toy.download"}
    install([TOY])
    assert hub.starts == [0] and kept() == ["toy.1"]


def test_a_connection_that_keeps_breaking_is_made_again(hub):
    hub.drops_after = 100_000
    install([TOY])
    assert hub.starts == [0, 100_000, 200_000]


def test_a_server_that_cannot_resume_starts_again(hub):
    hub.honours_ranges = False
    put(store.download_path(TOY), FILE[:HALF])
    assert install([TOY]) == [TOY]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 404}, "the server said 404 Not Found"),
        ({"drops_after": 0}, "the connection failed"),
        ({"content": b"Sign in", "honours_ranges": False}, "the server sent something else"),
    ],
)
def test_a_failed_download_names_the_cause_and_keeps_its_part(hub, fault, message):
    vars(hub).update(fault)
    part = put(store.download_path(TOY), FILE[:HALF])
    with pytest.raises(AffrayError, match=f"{hub.url}{PATH}: {message}.*go on from.*--from DIR"):
        install([TOY])
    assert part.read_bytes() == FILE[:HALF]


def test_no_connection(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(AffrayError, match="the connection failed"):
        install([TOY])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(AffrayError, match="HF_HUB_OFFLINE is set"):
        install([TOY])


def test_a_proxy_is_used_and_a_mistyped_one_is_explained(hub, monkeypatch, request):
    request.addfinalizer(close_session)  # a session reads the proxy when it is made
    close_session()
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", hub.url.replace("http", "htp"))
    with pytest.raises(AffrayError, match="proxy setting cannot be used"):
        install([TOY])
    monkeypatch.setenv("http_proxy", hub.url)
    install([TOY])
    assert hub.requests[0].path == hub.url + PATH  # only a proxy is sent the whole address


def test_a_wrong_download_is_deleted(hub):
    hub.content = WRONG
    with pytest.raises(AffrayError, match="wrong SHA-256"):
        install([TOY])
    assert kept() == []


def test_too_little_room_is_found_before_downloading(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=TOY.size))
    with pytest.raises(AffrayError, match=r"Installing needs .* Make room"):
        install([TOY])
    assert not hub.requests


def test_a_disk_that_fills_keeps_the_download(hub, monkeypatch):
    def save(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("onnx.save", save)
    with pytest.raises(AffrayError, match="The disk is full"):
        install([TOY])
    assert kept() == ["toy.download"]


@pytest.mark.parametrize(
    "name",
    [
        "model (1).safetensors",
        "toy/model.safetensors",
        f"hub/models--affray--toy/blobs/{TOY.sha256}",
    ],
)
def test_the_hubs_file_is_found_however_it_was_carried(hub, tmp_path, name):
    put(tmp_path / "model.safetensors", b"some other model")
    carried = put(tmp_path / name)
    install([TOY], tmp_path)
    store.check(TOY)
    assert carried.read_bytes() == FILE and not hub.requests


def test_another_machines_networks_are_checked_and_copied(hub, tmp_path):
    install([TOY], put(tmp_path / "file" / "weights"))
    stick = shutil.copytree(store.folder(), tmp_path / "stick" / "networks")
    remove([TOY])
    install([TOY], stick.parent)
    store.check(TOY)
    remove([TOY])
    put(stick / "toy.1" / store.WEIGHTS, b"")
    with pytest.raises(AffrayError, match=r"toy\.1 is damaged"):
        install([TOY], stick)
    assert kept() == [] and not hub.requests


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"", "does not hold the network toy"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("model.safetensors.crdownload", FILE[:HALF], "is unfinished"),
        ("model.safetensors", WRONG, "its SHA-256 is wrong"),
    ],
    ids=["nothing", "pointer", "unfinished", "wrong"],
)
def test_a_folder_without_it_names_the_address(hub, tmp_path, name, content, message):
    put(tmp_path / name, content)
    with pytest.raises(AffrayError, match=f"{message}.* Download {hub.url}{PATH} "):
        install([TOY], tmp_path)
    assert kept() == [] and not hub.requests


def test_a_new_recipe_replaces_the_old_and_nothing_else_is_removed(hub):
    install([TOY])
    put(store.folder() / "toy.notes" / "mine.txt")
    put(store.folder() / "toy.unfinished" / store.WEIGHTS, b"left by a kill")
    newer = replace(TOY, recipe=2)
    assert not store.is_installed(newer)
    install([newer])
    assert kept() == ["toy.2", "toy.notes"]
    put(store.download_path(TOY))
    remove([newer])
    assert kept() == ["toy.notes"]


def test_the_commands_list_install_repair_and_remove(hub, tmp_path, monkeypatch):
    def affray(*arguments):
        result = CliRunner().invoke(app, ["networks", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0
        return result.output

    monkeypatch.setenv("AFFRAY_NETWORKS", str(tmp_path / "new" / "folder"))
    assert "): not installed" in affray() and not hub.requests
    assert f"): installed\nFolder: {tmp_path / 'new' / 'folder'}" in affray("install")
    (store.location(TOY) / store.GRAPH).unlink()
    assert "): damaged" in affray()
    assert "): installed" in affray("install", "--from", put(tmp_path / "stick" / "file").parent)
    assert "): not installed" in affray("remove") and hub.starts == [0]


@pytest.fixture
def other(hub):
    """A second network, whose file has the same name, and that file."""
    content = save({"matrix": -MATRIX}, metadata={"longer": "than the first"})
    network = replace(TOY, name="other", size=len(content), sha256=sha256(content).hexdigest())
    with patch.object(catalogue, "NETWORKS", (TOY, network)):
        yield network, content


def test_files_of_one_name_are_told_apart_and_a_folder_need_not_hold_both(other, tmp_path):
    network, content = other
    put(tmp_path / "a" / TOY.file, content)
    assert install([TOY, network], tmp_path) == [network]
    with pytest.raises(AffrayError, match="does not hold the network toy"):
        install([TOY, network], tmp_path)
    remove([network])
    put(tmp_path / "b" / TOY.file)
    assert install([TOY, network], tmp_path) == [TOY, network]
    assert store.list_hashes(store.location(TOY)) != store.list_hashes(store.location(network))


def test_one_bad_file_is_reported_and_does_not_stop_the_other(other, tmp_path):
    network, content = other
    put(tmp_path / "a" / TOY.file, content)
    put(tmp_path / "b" / TOY.file, FILE[:HALF])
    with pytest.raises(AffrayError, match=r"other was installed\.\n.*b.model.safetensors is unfin"):
        install([TOY, network], tmp_path)
    assert kept() == ["other.1"]
