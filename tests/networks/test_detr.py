"""Our graph against the `transformers` original, and what `find_objects` makes of its guesses."""

import re
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from affray.networks import detr, runtime
from affray.networks.catalogue import DETR
from affray.networks.objects import ObjectKind, find_objects
from tests.networks.originals import pixel_values, require_original

# The published backbone is timm's, which needs torchvision. These give the same weights to the
# ResNet in `transformers`.
RENAMED = {
    r"conv_encoder\.model\.conv1": "model.embedder.embedder.convolution",
    r"conv_encoder\.model\.bn1": "model.embedder.embedder.normalization",
    r"conv_encoder\.model\.layer(\d)": lambda m: f"model.encoder.stages.{int(m[1]) - 1}.layers",
    r"conv(\d)": lambda m: f"layer.{int(m[1]) - 1}.convolution",
    r"bn(\d)": lambda m: f"layer.{int(m[1]) - 1}.normalization",
    r"downsample\.0": "shortcut.convolution",
    r"downsample\.1": "shortcut.normalization",
    "out_proj": "o_proj",
    r"\.fc": ".mlp.fc",
}


@pytest.fixture(scope="module")
def original(skip_for_networks):
    path = require_original(DETR, skip_for_networks)
    from safetensors.torch import load_file
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    weights = load_file(path)
    for old, new in RENAMED.items():
        weights = {re.sub(old, new, name): tensor for name, tensor in weights.items()}
    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    model = DetrForObjectDetection(config).eval().requires_grad_(False)
    assert not model.load_state_dict(weights, strict=False).missing_keys
    return model


def test_the_guesses_are_the_originals(networks, original):
    import torch

    ground = np.random.default_rng(0).integers(60, 200, (4, 5, 3), np.uint8)
    picture = cv2.resize(ground, (320, 224))
    cv2.circle(picture, (90, 140), 40, (255, 140, 0), -1)
    theirs = original(pixel_values=torch.from_numpy(pixel_values(picture[None])))

    def errors(seen):
        ours = runtime.run(DETR, picture=seen[None], positions=detr.positions(224, 320))
        chances = np.abs(ours["chances"] - theirs.logits.softmax(-1).numpy()).max(axis=-1)
        return np.median(np.abs(ours["boxes"] - theirs.pred_boxes.numpy())), chances.mean()

    assert max(errors(picture)) < 0.006
    assert max(errors(255 - picture)) > 0.012  # so the bound tells pictures apart


def test_boxes_are_in_the_pictures_pixels_and_vehicles_count_together(monkeypatch):
    chances = np.zeros((1, 4, 92))
    chances[0, 0, 1], chances[0, 1, [3, 8]], chances[0, 2, 1], chances[0, 3, 18] = 0.8, 0.45, 0.6, 1
    boxes = np.array([[[0.5, 0.25, 0.1, 0.2], [0.95, 0.5, 0.2, 0.5], [0.5] * 4, [0.5] * 4]])
    monkeypatch.setattr(runtime, "run", lambda *_, **__: {"chances": chances, "boxes": boxes})
    vehicle, person = find_objects(np.zeros((100, 1000, 3), np.uint8))
    assert (vehicle.kind, person.kind) == (ObjectKind.VEHICLE, ObjectKind.PERSON)
    assert vehicle.box == pytest.approx((850, 25, 150, 50))
    assert person.box == pytest.approx((450, 15, 100, 20))


def test_threads_find_the_people_in_a_real_frame(networks, footage):
    video = cv2.VideoCapture(str(footage / "everyday/ordinary/pets-crossing.mp4"))
    picture = video.read()[1][..., ::-1]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(find_objects, [picture] * 2)
    assert first == second
    people = np.array([it.box for it in first if it.kind == ObjectKind.PERSON])
    for centre in [(514, 196), (274, 263), (654, 282)]:
        assert np.linalg.norm(people[:, :2] + people[:, 2:] / 2 - centre, axis=1).min() < 20


def test_a_blank_or_tiny_picture_holds_nobody(networks):
    assert find_objects(np.zeros((1, 3, 3), np.uint8)) == []
