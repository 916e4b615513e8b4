"""What the comparisons with the `transformers` originals share."""

from importlib.util import find_spec

import numpy as np
from huggingface_hub import try_to_load_from_cache

MEAN, DEVIATION = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])


def require_original(network, skip):
    """The path of its weights in the hub's cache. It downloads nothing."""
    if not (find_spec("torch") and find_spec("transformers")):
        skip("needs torch and transformers")
    files = ["config.json", network.file]
    for name in files:
        if not (
            path := try_to_load_from_cache(network.repository, name, revision=network.revision)
        ):
            command = f"hf download {network.repository} {' '.join(files)}"
            skip(f"needs the original: {command} --revision {network.revision}")
    return path


def pixel_values(frames):
    return ((frames / np.float32(255) - MEAN) / DEVIATION).transpose(0, 3, 1, 2)
