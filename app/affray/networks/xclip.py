"""The video half of X-CLIP (Ni and colleagues, 2022), which turns 8 frames into one vector."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import onnx

    from affray.networks.graph import Graph, Weights

FRAMES, SIDE = 8, 224
_PATCH, _WIDTH, _LAYERS, _HEADS = 32, 768, 12, 12
_TOKENS = 1 + (SIDE // _PATCH) ** 2
_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)


def build(weights: "Weights") -> "onnx.ModelProto":
    """From `frames`, RGB uint8 of shape (FRAMES, SIDE, SIDE, 3), to the `video` embedding."""
    from affray.networks.graph import Graph

    graph = Graph(weights)
    x = graph.layer_norm(_embed(graph, "frames"), "vision_model.pre_layernorm")
    for number in range(_LAYERS):
        name = f"vision_model.encoder.layers.{number}"
        # Only the first token of each frame is read at the end.
        x = _frame_layer(graph, x, name, kept=_TOKENS if number < _LAYERS - 1 else 1)
    pooled = graph.layer_norm(graph.reshape(x, 1, FRAMES, _WIDTH), "vision_model.post_layernorm")
    frames = graph.product(pooled, weights("visual_projection.weight"))
    x = graph.node("Add", frames, weights("mit.position_embedding"))
    x = _layer(graph, x, "mit.encoder.layers.0", heads=8, kept=FRAMES)
    video = graph.node("ReduceMean", graph.node("Add", x, frames), axes=[0, 1], keepdims=0)
    return graph.model({"frames": (np.uint8, (FRAMES, SIDE, SIDE, 3))}, {"video": video})


def _embed(graph: "Graph", frames: str) -> str:
    """A token for each square patch, behind one that stands for the whole frame."""
    name, across = "vision_model.embeddings", SIDE // _PATCH
    x = graph.node("Div", graph.node("Sub", graph.node("Cast", frames, to=1), _MEAN), _DEVIATION)
    x = graph.reshape(x, FRAMES, across, _PATCH, across, _PATCH * 3)
    x = graph.reshape(graph.node("Transpose", x, perm=[0, 1, 3, 2, 4]), FRAMES, _TOKENS - 1, -1)
    kernels = graph.weights(f"{name}.patch_embedding.weight").transpose(0, 2, 3, 1)
    first = np.tile(graph.weights(f"{name}.class_embedding"), (FRAMES, 1, 1))
    x = graph.node("Concat", first, graph.product(x, kernels.reshape(_WIDTH, -1)), axis=1)
    return graph.node("Add", x, graph.weights(f"{name}.position_embedding.weight"))


def _frame_layer(graph: "Graph", x: str, name: str, kept: int) -> str:
    """A layer within each frame, with one more token that carries a message from the others."""
    message = graph.linear(graph.slice(x, 1, 0, 1), f"{name}.message_fc")
    message = graph.reshape(message, 1, FRAMES, _WIDTH)
    normal = graph.layer_norm(message, f"{name}.message_ln")
    heard = graph.attention(normal, normal, normal, f"{name}.message_attn", _HEADS)
    message = graph.reshape(graph.node("Add", message, heard), FRAMES, 1, _WIDTH)
    return _layer(graph, graph.node("Concat", x, message, axis=1), name, _HEADS, kept)


def _layer(graph: "Graph", x: str, name: str, heads: int, kept: int) -> str:
    """A transformer layer. Every token is attended to, and only the first `kept` go on."""
    normal = graph.layer_norm(x, f"{name}.layer_norm1")
    queries, x = graph.slice(normal, 1, 0, kept), graph.slice(x, 1, 0, kept)
    x = graph.node("Add", x, graph.attention(queries, normal, normal, f"{name}.self_attn", heads))
    hidden = graph.linear(graph.layer_norm(x, f"{name}.layer_norm2"), f"{name}.mlp.fc1")
    hidden = graph.node("QuickGelu", hidden, domain="com.microsoft", alpha=1.702)
    return graph.node("Add", x, graph.linear(hidden, f"{name}.mlp.fc2"))
