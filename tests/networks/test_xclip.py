"""Our graph, in 8 bits, against the `transformers` original."""

import cv2
import numpy as np
import pytest

from affray.networks.catalogue import XCLIP
from affray.networks.runtime import run
from affray.networks.xclip import FRAMES, SIDE
from tests.networks.originals import pixel_values, require_original


@pytest.fixture(scope="module")
def original(skip_for_networks):
    """Gives the video embedding of some frames. It downloads nothing."""
    require_original(XCLIP, skip_for_networks)
    import torch
    from transformers import XCLIPModel

    model = XCLIPModel.from_pretrained(
        XCLIP.repository, revision=XCLIP.revision, local_files_only=True
    )

    def embed(frames):
        pixels = pixel_values(frames)
        with torch.no_grad():
            features = model.get_video_features(pixel_values=torch.from_numpy(pixels[None]))
        return features.pooler_output[0].numpy()

    return embed


def moving_discs(seed):
    random = np.random.default_rng(seed)
    ground = cv2.resize(random.integers(0, 256, (6, 6, 3), np.uint8), (SIDE, SIDE))
    frames = np.stack([ground] * FRAMES)
    for _ in range(4):
        place, speed = random.integers(40, SIDE - 40, 2), random.integers(-12, 13, 2)
        colour = random.integers(0, 256, 3).tolist()
        for number, frame in enumerate(frames):
            cv2.circle(frame, (place + number * speed).tolist(), 24, colour, -1)
    return frames


def test_the_video_embedding_is_the_originals(networks, original):
    clips = [moving_discs(seed) for seed in range(3)]
    ours = np.stack([run(XCLIP, frames=clip)["video"] for clip in clips])
    theirs = np.stack([original(clip) for clip in clips])
    lengths = np.linalg.norm([ours, theirs], axis=2)
    cosines = ours @ theirs.T / np.outer(*lengths)
    assert cosines.diagonal().min() > 0.995
    assert cosines[~np.eye(len(clips), dtype=bool)].max() < 0.98  # so the bound tells clips apart
    np.testing.assert_allclose(*lengths, rtol=0.03)
