"""Networks built node by node, to reach each attribute of each operator."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from case import RANDOM, Array, Case, normal
from onnx import helper, numpy_helper

ROWS = 40
IMAGE, SIGNAL, VECTOR = (3, 9, 8), (3, 17), (12,)


class Graph:
    """`graph("Relu", x)` adds a node. An array or a list among its inputs is a constant."""

    def __init__(self, opset: int) -> None:
        self.opset = opset
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, map(self.name, inputs), [name], **attributes))
        return name

    def name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def model(self, shape: tuple[int, ...], output: str) -> onnx.ModelProto:
        x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["rows", *shape])
        y = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "graph", [x], [y], self.constants)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=10
        )


Body = Callable[[Graph, str], str]


def conv(g: Graph, x: str, *kernel: int, inputs: int = 3, units: int = 4, **more: Any) -> str:
    return g("Conv", x, normal(units, inputs, *kernel, scale=0.3), normal(units), **more)


def dense(g: Graph, x: str, inputs: int = 12, units: int = 12) -> str:
    return g("Gemm", x, normal(units, inputs, scale=inputs**-0.5), normal(units), transB=1)


def normalised(g: Graph, x: str, channels: int) -> str:
    statistics = [*normal(3, channels), 0.1 + abs(normal(channels))]
    return g("BatchNormalization", x, *statistics, epsilon=0.01)


def residual(g: Graph, x: str) -> str:
    first = normalised(g, conv(g, x, 3, 3, pads=[1] * 4), 4)
    second = conv(g, g("Relu", first), 3, 3, inputs=4, pads=[1] * 4)
    return g("Relu", g("Add", normalised(g, second, 4), first))


def gated(g: Graph, x: str) -> str:
    features = g("Relu", conv(g, x, 3, 3))
    gate = g("Sigmoid", conv(g, g("GlobalAveragePool", features), 1, 1, inputs=4))
    return g("Mul", gate, features)


def reshaped_by_shape(g: Graph, x: str) -> str:
    rows = g("Unsqueeze", g("Gather", g("Shape", x), 0), [0])
    return g("Reshape", g("Relu", conv(g, x, 2, 2)), g("Concat", rows, [-1], axis=0))


# Each is a row's shape, and what comes between the row and a last dense layer.
BODIES: dict[str, tuple[tuple[int, ...], Body]] = {
    "gemm": (VECTOR, lambda g, x: g("Gemm", x, normal(12, 5), normal(1, 5), alpha=0.3, beta=2.0)),
    "gemm-bare": (VECTOR, lambda g, x: g("Tanh", g("Gemm", x, normal(12, 5, scale=0.3)))),
    "matmul-positions": (SIGNAL, lambda g, x: g("Relu", g("MatMul", x, normal(17, 4)))),
    "batch-norm": (VECTOR, lambda g, x: g("Relu", normalised(g, dense(g, x), 12))),
    "batch-norm-late": (IMAGE, lambda g, x: conv(g, normalised(g, g("Relu", x), 3), 3, 3)),
    "batch-norm-padded": (IMAGE, lambda g, x: conv(g, normalised(g, x, 3), 3, 3, pads=[1] * 4)),
    "scaled-pixels": (IMAGE, lambda g, x: conv(g, g("Sub", x, normal(9, 8)), 3, 3)),
    "scaled-columns": (VECTOR, lambda g, x: g("Div", g("Sub", normal(12), x), 2 + normal(12) ** 2)),
    "conv-uneven": (IMAGE, lambda g, x: conv(g, x, 3, 2, strides=[2, 1], pads=[2, 0, 1, 1])),
    "conv-upper": (IMAGE, lambda g, x: conv(g, x, 4, 3, strides=[2, 2], auto_pad="SAME_UPPER")),
    "conv-lower": (IMAGE, lambda g, x: conv(g, x, 4, 3, strides=[2, 2], auto_pad="SAME_LOWER")),
    "conv-valid": (IMAGE, lambda g, x: conv(g, x, 3, 3, strides=[4, 3], auto_pad="VALID")),
    "conv-dilated": (IMAGE, lambda g, x: conv(g, x, 3, 2, dilations=[2, 3], pads=[2] * 4)),
    "conv-groups": (IMAGE, lambda g, x: conv(g, x, 3, 3, inputs=1, units=6, group=3)),
    "conv-deep-input": ((6, 5, 4), lambda g, x: conv(g, x, 2, 2, inputs=6)),
    "conv-last": ((9, 8, 3), lambda g, x: conv(g, g("Transpose", x, perm=[0, 3, 1, 2]), 3, 3)),
    "conv-flat": (VECTOR, lambda g, x: conv(g, g("Reshape", x, [0, 3, 2, 2]), 2, 1)),
    "conv-signal": (SIGNAL, lambda g, x: conv(g, x, 5, strides=[2], pads=[1, 3])),
    "conv-pad": (IMAGE, lambda g, x: conv(g, g("Pad", x, [0, 0, 1, 2, 0, 0, 0, 1]), 3, 3)),
    "pad-axes": (IMAGE, lambda g, x: g("Pad", x, [1, 2], 0.5, [-1])),
    "pad-max": (
        IMAGE,
        lambda g, x: g("MaxPool", g("Pad", g("Relu", x), [0, 0, 1, 1] * 2), kernel_shape=[3, 3]),
    ),
    "pad-mean": (
        IMAGE,
        lambda g, x: g(
            "AveragePool", g("Pad", x, [0, 0, 1, 0] * 2), kernel_shape=[3, 3], pads=[1] * 4
        ),
    ),
    "global-max": (IMAGE, lambda g, x: g("GlobalMaxPool", conv(g, x, 3, 3))),
    "global-mean": (SIGNAL, lambda g, x: g("GlobalAveragePool", g("Relu", conv(g, x, 3)))),
    "reduce-mean": (IMAGE, lambda g, x: g("ReduceMean", x, [-1, 1], keepdims=0)),
    "reduce-max": (IMAGE, lambda g, x: g("Mul", x, g("ReduceMax", x, [2]))),
    "residual": (IMAGE, residual),
    "residual-input": (VECTOR, lambda g, x: g("Sum", x, g("Relu", dense(g, x)), g("Neg", x), x)),
    "gated": (IMAGE, gated),
    "concat": (VECTOR, lambda g, x: g("Concat", g("Tanh", x), x, g("Relu", dense(g, x)), axis=-1)),
    "concat-channels": (IMAGE, lambda g, x: g("Concat", conv(g, x, 1, 1), g("Relu", x), axis=1)),
    "slice": (IMAGE, lambda g, x: g("Relu", g("Slice", x, [1, -7], [99, -1], [2, 3], [3, 2]))),
    "slice-back": (VECTOR, lambda g, x: g("Slice", x, [-2], [-99], [1], [-3])),
    "gather": (IMAGE, lambda g, x: g("Gather", x, [[4, -1], [0, 4]], axis=2)),
    "expand": (VECTOR, lambda g, x: g("Tanh", g("Expand", g("Unsqueeze", x, [-1]), [1, 1, 2]))),
    "squeeze": ((1, 6, 1), lambda g, x: g("Dropout", g("Squeeze", x, [1, 3]), 0.5)),
    "shape": (IMAGE, reshaped_by_shape),
    "prelu": (IMAGE, lambda g, x: g("PRelu", x, normal(3, 1, 1))),
    "clip": (VECTOR, lambda g, x: g("Clip", x, -0.5, 0.7)),
    "clip-above": (VECTOR, lambda g, x: g("Clip", x, "", 0.2)),
    "min-max": (VECTOR, lambda g, x: g("Min", 0.6, g("Max", x, 0.0))),
    "guarded-softplus": (
        VECTOR,
        lambda g, x: g("Where", g("Greater", x, 20.0), x, g("Softplus", x)),
    ),
    "cube": (VECTOR, lambda g, x: g("Tanh", g("Pow", x, 3.0))),
}
EARLY_BODIES: dict[str, tuple[tuple[int, ...], Body]] = {
    "clip": (VECTOR, lambda g, x: g("Clip", x, min=0.0, max=0.6)),
    "pad": (SIGNAL, lambda g, x: conv(g, g("Pad", x, pads=[0, 0, 2, 0, 0, 1]), 3)),
    "slice": (IMAGE, lambda g, x: g("Slice", x, starts=[1], ends=[5], axes=[2])),
    "reduce": (IMAGE, lambda g, x: g("Squeeze", g("ReduceMean", x, axes=[2]), axes=[2])),
    "dropout": (VECTOR, lambda g, x: g("Dropout", g("Unsqueeze", x, axes=[1]), ratio=0.5)),
}
ACTIVATIONS: list[tuple[str, dict[str, Any]]] = [
    *((name, {}) for name in ["Relu", "Sigmoid", "Tanh", "LeakyRelu", "Elu", "Selu"]),
    *((name, {}) for name in ["HardSigmoid", "HardSwish", "Softplus", "Mish", "Erf", "Gelu"]),
    ("LeakyRelu", {"alpha": 0.3}),
    ("Elu", {"alpha": 2.0}),
    ("Selu", {"alpha": 0.5, "gamma": 2.0}),
    ("HardSigmoid", {"alpha": 0.4, "beta": 0.1}),
    ("Gelu", {"approximate": "tanh"}),
]


def classifier(path: Path, shape: tuple[int, ...], body: Body, opset: int = 20) -> Case:
    g = Graph(opset)
    features = body(g, "x")
    session = onnxruntime.InferenceSession(g.model(shape, features).SerializeToString())
    inputs = session.run(None, {"x": normal(1, *shape)})[0].size
    onnx.save(g.model(shape, dense(g, g("Flatten", features), inputs, 3)), path)
    return Case(path, normal(ROWS, *shape))


def random_pool(g: Graph, x: str, axes: int) -> str:
    kernel = RANDOM.integers(1, 5, axes)
    attributes = {
        "kernel_shape": kernel.tolist(),
        "strides": RANDOM.integers(1, 4, axes).tolist(),
        "pads": RANDOM.integers(0, np.tile(kernel, 2)).tolist(),
        "ceil_mode": int(RANDOM.integers(2)),
    }
    if RANDOM.random() < 0.4:
        return g("Tanh", g("MaxPool", x, **attributes))
    return g("Tanh", g("AveragePool", x, count_include_pad=int(RANDOM.integers(2)), **attributes))


def endings(folder: Path) -> Iterator[Case]:
    def save(name: str, shape: tuple[int, ...], body: Body, opset: int = 20) -> tuple[Path, Array]:
        g, path = Graph(opset), folder / f"end-{name}.onnx"
        onnx.save(g.model(shape, body(g, "x")), path)
        return path, normal(ROWS, *shape)

    def pooled(g: Graph, x: str) -> str:
        return g("GlobalMaxPool", conv(g, x, 3, 3))

    yield Case(*save("softmax", VECTOR, lambda g, x: g("Softmax", dense(g, x))), "probabilities")
    yield Case(*save("early", IMAGE, lambda g, x: g("Softmax", pooled(g, x)), 11), "probabilities")
    yield Case(*save("log", VECTOR, lambda g, x: g("LogSoftmax", dense(g, x, units=2), axis=1)))
    yield Case(*save("relu", VECTOR, lambda g, x: g("Relu", dense(g, x, units=4))))
    sigmoid = save("sigmoid", VECTOR, lambda g, x: g("Sigmoid", dense(g, x, units=1)))
    yield Case(*sigmoid, "probabilities")
    yield Case(*save("logit", VECTOR, lambda g, x: dense(g, x, units=1)), flags=("--classes=n,y",))
    number = save("number", VECTOR, lambda g, x: g("Sub", 1e3, g("Mul", dense(g, x, 12, 1), 50.0)))
    yield Case(*number, "number")

    path, _ = save("normalised", IMAGE, lambda g, x: g("Flatten", residual(g, x)))
    onnx.save(onnx.load(path), path, save_as_external_data=True, size_threshold=0)
    pixels = RANDOM.integers(0, 256, (ROWS, *IMAGE), dtype=np.uint8)
    rows = (pixels / 255 - np.reshape([0.4, 0.5, 0.3], (3, 1, 1))) / 0.25
    flags = ("--divisor=255", "--mean=0.4,0.5,0.3", "--std=0.25")
    yield Case(path, rows.astype(np.float32), flags=flags, raw_rows=pixels)


def cases(folder: Path) -> Iterator[Case]:
    for name, (shape, body) in BODIES.items():
        yield classifier(folder / f"{name}.onnx", shape, body)
    for name, (shape, body) in EARLY_BODIES.items():
        yield classifier(folder / f"early-{name}.onnx", shape, body, opset=9)
    for number, (name, attributes) in enumerate(ACTIVATIONS):

        def activated(g: Graph, x: str, name: str = name, more: Any = attributes) -> str:
            return g(name, g("Mul", dense(g, x), 2.0), **more)

        yield classifier(folder / f"{name}-{number}.onnx", VECTOR, activated)
    for number in range(20):
        yield classifier(
            folder / f"pool-{number}.onnx", IMAGE, lambda g, x: random_pool(g, x, 2), 22
        )
        yield classifier(
            folder / f"pool-1d-{number}.onnx", SIGNAL, lambda g, x: random_pool(g, x, 1), 22
        )
    yield from endings(folder)
