"""A stand-in for the network, and a model whose second opinion is known in advance."""

from dataclasses import replace

import numpy as np

from affray.core.misses import Misses
from affray.detect.violence.classifiers import Svm
from affray.detect.violence.opinion import Head
from affray.networks import runtime, store
from affray.networks.catalogue import XCLIP
from tests.cases import plain_model

YES, NO = np.eye(2, dtype=np.float32)
FLOOR = 0.3


def plain_head():
    """It moves the log-odds by about 2, up or down."""
    classifier = Svm(np.array([YES, NO]), np.float32([1, -1]), 0.0, gamma=10.0)
    return Head(
        XCLIP.recipe, FLOOR, np.zeros(2, np.float32), classifier, 2.0, 0.0, Misses(100, 0.05, 0.2)
    )


def opinionated_model():
    return replace(plain_model(), head=plain_head())


def install_stand_in(monkeypatch, answer):
    """`answer` gives YES or NO for some frames. It runs only in this process."""
    monkeypatch.setattr(runtime, "run", lambda network, frames: {"video": answer(frames)})
    return seem_installed(XCLIP)


def seem_installed(network):
    built = store.location(network)
    built.mkdir(parents=True)
    for name in (store.GRAPH, store.WEIGHTS):
        (built / name).write_bytes(b"stand-in")
    (built / store.HASHES).write_bytes(store.list_hashes(built))
    return built
