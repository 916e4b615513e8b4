"""A small network, and a hub on this machine that serves it."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from affray.networks import catalogue
from affray.networks.catalogue import Network
from affray.networks.graph import Graph

MATRIX = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32)
FILE = save({"matrix": MATRIX})


def build(weights):
    graph = Graph(weights)
    product = graph.node("MatMul", "x", weights("matrix"))
    return graph.model({"x": (np.float32, (1, 256))}, {"y": product})


TOY = Network(
    name="toy",
    gain="multiply",
    repository="affray/toy",
    revision="0" * 40,
    file="model.safetensors",
    size=len(FILE),
    sha256=hashlib.sha256(FILE).hexdigest(),
    built_size=len(FILE),
    terms="MIT",
    build=build,
    recipe=1,
)
PATH = f"/{TOY.repository}/resolve/{TOY.revision}/{TOY.file}"


class Hub(ThreadingHTTPServer):
    """Like the real one, it redirects to where the file is stored."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.content = FILE
        self.status = None  # of an error page to send instead
        self.honours_ranges = True
        self.drops_after = len(FILE)  # bytes of each answer
        self.second_half = threading.Event()  # it is held back while this is clear
        self.second_half.set()
        self.starts = []  # where each download was asked to start
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self)
        if hub.status:
            self.send_error(hub.status)
        elif self.path.endswith(PATH):
            self._begin(302, Location="/stored")
        else:
            hub.starts.append(int(self.headers.get("Range", "bytes=0-")[6:-1]))
            start = hub.starts[-1] if hub.honours_ranges else 0
            self._begin(206 if start else 200, len(hub.content) - start)
            sent = hub.content[start : start + hub.drops_after]
            with suppress(ConnectionError):
                self.wfile.write(sent[: len(sent) // 2])
                hub.second_half.wait()
                self.wfile.write(sent[len(sent) // 2 :])

    def _begin(self, status, length=0, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Makes TOY the only network, and a `Hub` the only place from which to download."""
    with Hub() as hub, pytest.MonkeyPatch.context() as patch:
        patch.setattr(catalogue, "NETWORKS", (TOY,))
        patch.setenv("HF_ENDPOINT", hub.url)  # for other processes; this one has read it already
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("HF_HUB_OFFLINE", "0")
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        try:
            yield hub
        finally:
            hub.second_half.set()
            hub.shutdown()
