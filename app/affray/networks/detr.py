"""DETR (Carion and colleagues, 2020), which gives 100 guesses at the objects in a picture."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import onnx

    from affray.networks.graph import Graph, Weights

STRIDE = 32  # pixels of the picture to a token
_WIDTH, _LAYERS, _HEADS = 256, 6, 8
_BACKBONE, _BLOCKS = "model.backbone.conv_encoder.model", (3, 4, 6, 3)
_MEAN, _DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def build(weights: "Weights") -> "onnx.ModelProto":
    """From a `picture`, RGB uint8 whose sides are multiples of STRIDE, and its `positions`.

    Gives each guess's `chances` of being of each COCO class, or last of being nothing, and its
    place in `boxes`: centre, width and height, as shares of the picture.
    """
    from affray.networks.graph import Graph

    graph = Graph(weights)
    x = graph.node("Transpose", _resnet(graph, "picture"), perm=[0, 2, 3, 1])
    projection = weights("model.input_projection.weight")[..., 0, 0]
    x = graph.product(graph.reshape(x, 1, -1, projection.shape[1]), projection)
    x = graph.node("Add", x, weights("model.input_projection.bias"))
    guesses = _decode(graph, _encode(graph, x))
    chances = graph.node("Softmax", graph.linear(guesses, "class_labels_classifier"))
    for number in (0, 1):
        guesses = graph.node("Relu", _exact(graph, guesses, f"bbox_predictor.layers.{number}"))
    boxes = graph.node("Sigmoid", _exact(graph, guesses, "bbox_predictor.layers.2"))
    return graph.model(
        {
            "picture": (np.uint8, (1, "height", "width", 3)),
            "positions": (np.float32, (1, "tokens", _WIDTH)),
        },
        {"chances": chances, "boxes": boxes},
    )


@lru_cache(8)
def positions(height: int, width: int) -> np.ndarray:
    """The sines and cosines that tell each token of such a picture where it lies."""
    down, across = (
        2 * np.pi * np.arange(1, n + 1) / n for n in (height // STRIDE, width // STRIDE)
    )
    places = np.stack(np.meshgrid(down, across, indexing="ij"), axis=-1)
    angles = places[..., None] / 10_000 ** np.linspace(0, 1, _WIDTH // 4, endpoint=False)
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1)
    return waves.reshape(1, -1, _WIDTH).astype(np.float32)


def _resnet(graph: "Graph", picture: str) -> str:
    x = graph.node("Div", graph.node("Sub", graph.node("Cast", picture, to=1), _MEAN), _DEVIATION)
    x = graph.node("Transpose", x, perm=[0, 3, 1, 2])
    x = graph.node("Relu", _convolve(graph, x, "conv1", "bn1", stride=2))
    x = graph.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate(_BLOCKS, 1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = graph.node("Relu", _convolve(graph, x, f"{name}.conv1", f"{name}.bn1"))
            y = graph.node("Relu", _convolve(graph, y, f"{name}.conv2", f"{name}.bn2", stride))
            y = _convolve(graph, y, f"{name}.conv3", f"{name}.bn3")
            if block == 0:
                x = _convolve(graph, x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = graph.node("Relu", graph.node("Add", y, x))
    return x


def _convolve(graph: "Graph", x: str, name: str, norm: str, stride: int = 1) -> str:
    """A convolution, with the batch normalisation that follows it folded in."""
    scale, shift, mean, variance = (
        graph.weights(f"{_BACKBONE}.{norm}.{part}")
        for part in ("weight", "bias", "running_mean", "running_var")
    )
    scale = scale / np.sqrt(variance + 1e-5)
    kernels = graph.weights(f"{_BACKBONE}.{name}.weight") * scale[:, None, None, None]
    pads = [kernels.shape[-1] // 2] * 4
    return graph.node("Conv", x, kernels, shift - mean * scale, strides=[stride] * 2, pads=pads)


def _encode(graph: "Graph", x: str) -> str:
    for number in range(_LAYERS):
        name = f"model.encoder.layers.{number}"
        placed = graph.node("Add", x, "positions")
        x = _attend(graph, x, placed, placed, x, f"{name}.self_attn")
        x = _feed_forward(graph, x, name)
    return x


def _decode(graph: "Graph", tokens: str) -> str:
    slots = graph.weights("model.query_position_embeddings.weight")[None]
    placed_tokens = graph.node("Add", tokens, "positions")
    x = graph.node("Identity", np.zeros_like(slots))
    for number in range(_LAYERS):
        name = f"model.decoder.layers.{number}"
        placed = graph.node("Add", x, slots)
        x = _attend(graph, x, placed, placed, x, f"{name}.self_attn")
        placed = graph.node("Add", x, slots)
        x = _attend(graph, x, placed, placed_tokens, tokens, f"{name}.encoder_attn")
        x = _feed_forward(graph, x, name)
    return graph.layer_norm(x, "model.decoder.layernorm")


def _attend(graph: "Graph", x: str, queries: str, keys: str, values: str, name: str) -> str:
    heard = graph.attention(queries, keys, values, name, _HEADS)
    return graph.layer_norm(graph.node("Add", x, heard), f"{name}_layer_norm")


def _feed_forward(graph: "Graph", x: str, name: str) -> str:
    change = graph.linear(graph.node("Relu", graph.linear(x, f"{name}.fc1")), f"{name}.fc2")
    return graph.layer_norm(graph.node("Add", x, change), f"{name}.final_layer_norm")


def _exact(graph: "Graph", x: str, name: str) -> str:
    """A linear layer in 32 bits: in 8, a distant person's box would be out by much of its width."""
    product = graph.node("MatMul", x, graph.weights(f"{name}.weight").T)
    return graph.node("Add", product, graph.weights(f"{name}.bias"))
