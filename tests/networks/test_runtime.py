import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from affray.networks import runtime, store
from affray.networks.catalogue import NETWORKS, XCLIP
from affray.networks.installing import install
from affray.networks.runtime import NetworkUnavailable, check, run
from tests.networks.fakes import FILE, MATRIX, TOY

X = np.linspace(-1, 1, 256, dtype=np.float32)[None]
CPU, CUDA, AZURE = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Azure"))


@pytest.fixture
def installed(tmp_path):
    (tmp_path / TOY.file).write_bytes(FILE)
    install([TOY], tmp_path)
    return store.location(TOY)


@pytest.fixture
def machine(installed, monkeypatch):
    """Pretends to offer providers, with a GPU that may fail. Gives those of each session made."""
    onnxruntime, sessions = runtime._onnxruntime(), []

    def pretend(offered, fails=None):
        class Session(onnxruntime.InferenceSession):
            def __init__(self, graph, options, providers, **more):
                sessions.append(providers)
                self.asked = providers
                self.fail("loading")
                super().__init__(graph, options, [CPU], **more)

            def get_providers(self):
                return self.asked

            def run(self, *arguments):
                self.fail("running")
                return super().run(*arguments)

            def fail(self, step):
                if step == fails and self.asked != [CPU]:
                    raise RuntimeError("out of memory")

        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
        monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
        return sessions

    return pretend


@pytest.mark.parametrize(
    ("offered", "fails", "expected"),
    [
        ([AZURE, CPU], None, [[CPU]]),
        ([AZURE, CUDA, CPU], None, [[CUDA, CPU]]),
        ([CUDA, CPU], "loading", [[CUDA, CPU], [CPU]]),
        ([CUDA, CPU], "running", [[CUDA, CPU], [CPU]]),
    ],
)
def test_one_session_serves_every_run_on_the_best_device(machine, offered, fails, expected):
    sessions = machine(offered, fails)
    for x in (X, -X):
        np.testing.assert_allclose(run(TOY, x=x)["y"], x @ MATRIX, atol=1e-3)
    assert sessions == expected


def test_a_network_that_is_not_installed_says_what_to_run():
    with pytest.raises(NetworkUnavailable, match=r"not installed\. Run `affray networks install`"):
        run(XCLIP)


@pytest.mark.parametrize("name", [store.GRAPH, store.WEIGHTS, store.HASHES])
def test_any_changed_or_missing_byte_is_damage(installed, name):
    whole = (installed / name).read_bytes()
    for place in (0, len(whole) // 2, len(whole) - 1):
        changed = bytearray(whole)
        changed[place] ^= 0x80
        (installed / name).write_bytes(changed)
        with pytest.raises(NetworkUnavailable, match=r"damaged.* Run `affray networks install`"):
            run(TOY, x=X)
    (installed / name).unlink()
    with pytest.raises(NetworkUnavailable, match="damaged"):
        check(TOY)
    (installed / name).write_bytes(whole)
    assert "y" in run(TOY, x=X)


def test_a_runtime_that_cannot_start_is_explained(installed, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(NetworkUnavailable, match="could not load the network toy"):
        run(TOY, x=X)


def test_networks_can_be_sent_to_workers():
    assert pickle.loads(pickle.dumps(NETWORKS)) == NETWORKS


def test_asking_loads_nothing_heavy():
    script = (
        "import sys; from affray.networks import catalogue, runtime, store;"
        "store.is_installed(catalogue.XCLIP); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"onnx", "onnxruntime", "huggingface_hub"} & set(loaded)


def test_telemetry_is_off_before_the_runtime_is_imported(installed, monkeypatch):
    class Importer:
        def find_spec(self, name, *_):
            raise ImportError(f"{name} with {os.environ['ORT_DISABLE_TELEMETRY']}")

    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "onnxruntime", raising=False)
        patch.setattr(sys, "meta_path", [Importer()])
        with pytest.raises(NetworkUnavailable, match="onnxruntime with 1"):
            run(TOY, x=X)
