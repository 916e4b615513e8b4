"""Running an installed network on ONNX Runtime."""

import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from affray.networks import store
from affray.networks.catalogue import Network
from affray.networks.store import NetworkUnavailable, check

__all__ = ["NetworkUnavailable", "check", "run"]

_CPU = "CPUExecutionProvider"
# Named one by one, because ONNX Runtime also offers providers that send their input to a server.
_GPUS = ("CUDAExecutionProvider", "DmlExecutionProvider")

_sessions: dict[Path, Any] = {}
_loading = threading.Lock()
_on_gpu = threading.Lock()  # DirectML allows one run at a time


def run(network: Network, **inputs: np.ndarray) -> dict[str, np.ndarray]:
    """The network's outputs by name. The first call in a process checks it and loads it.

    Threads may call it at once, and share the one copy.
    """
    built = store.location(network)
    with _loading:
        if built not in _sessions:
            _sessions[built] = _load(network, _GPUS)
    with _on_gpu:
        if _sessions[built].get_providers() != [_CPU]:
            try:
                return _outputs(_sessions[built], inputs)
            except Exception as error:  # ONNX Runtime's errors share no narrower base
                logging.getLogger("affray").info("The GPU failed, so the CPU takes over: %s", error)
            _sessions[built] = _load(network, gpus=())
    return _outputs(_sessions[built], inputs)


def _outputs(session: Any, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


def _load(network: Network, gpus: tuple[str, ...]) -> Any:
    check(network)
    graph = store.location(network) / store.GRAPH
    try:
        for gpu in gpus:
            if gpu in _onnxruntime().get_available_providers():
                with suppress(Exception):
                    return _session(graph, [gpu, _CPU])
        return _session(graph, [_CPU])
    except Exception as error:
        raise NetworkUnavailable(
            f"ONNX Runtime could not load the network {network.name}: {error}"
        ) from error


def _session(graph: Path, providers: list[str]) -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a scan already has a worker on each core
    options.enable_cpu_mem_arena = False  # as quick without, and memory is returned between runs
    options.enable_mem_pattern = False  # DirectML cannot work with it
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    # Its own fallback prints to standard output, where a scan may be writing JSON.
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)


def _onnxruntime() -> ModuleType:
    """Import it only here. It reports to Microsoft unless it is told not to before it starts."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for the Windows builds that ignore the variable
    return onnxruntime
