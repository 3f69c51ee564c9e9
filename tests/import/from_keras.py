"""Keras' networks, with channels last. It needs keras, and tensorflow with tf2onnx."""

from collections.abc import Iterator
from pathlib import Path

import keras
from case import Case, Gives, normal
from keras import layers


def residual() -> keras.Model:
    image = keras.Input((16, 16, 3))
    x = layers.Rescaling([0.5, 1, 2], [0.4, 0.5, 0.3])(image)
    x = layers.Conv2D(8, 3, strides=2, activation="relu")(layers.ZeroPadding2D(1)(x))
    block = layers.BatchNormalization()(layers.SeparableConv2D(8, 3, padding="same")(x))
    x = layers.GlobalAveragePooling2D()(layers.ReLU(6)(x + block))
    return keras.Model(image, layers.Dense(4)(x))


def networks() -> dict[str, tuple[keras.Model, Gives]]:
    image = [
        *(keras.Input((28, 28, 1)), layers.Rescaling(0.5, -0.2)),
        *(layers.Conv2D(8, 3, activation="relu"), layers.BatchNormalization()),
        *(layers.MaxPooling2D(3, 2, "same"), layers.Conv2D(8, 4, 2, "same", activation="elu")),
        *(layers.AveragePooling2D(2, padding="same"), layers.Flatten(), layers.Dropout(0.5)),
        layers.Dense(10, "softmax"),
    ]
    signal = [
        *(keras.Input((64, 6)), layers.Conv1D(8, 5, padding="causal", activation="swish")),
        *(layers.MaxPooling1D(), layers.Conv1D(8, 3, dilation_rate=2), layers.LeakyReLU()),
        *(layers.GlobalMaxPooling1D(), layers.Dense(1, "sigmoid")),
    ]
    names = ["selu", "tanh", "softplus", "mish", "hard_silu", "relu6", "hard_sigmoid"]
    dense = [layers.Dense(16, name, kernel_initializer="he_normal") for name in names]
    number = [keras.Input((5, 4)), layers.Flatten(), layers.BatchNormalization(), *dense]
    return {
        "image": (keras.Sequential(image), "probabilities"),
        "residual": (residual(), "logits"),
        "signal": (keras.Sequential(signal), "probabilities"),
        "number": (keras.Sequential([*number, layers.Dense(1)]), "number"),
    }


def cases(folder: Path) -> Iterator[Case]:
    keras.utils.set_random_seed(0)
    for name, (network, gives) in networks().items():
        rows, path = normal(32, *network.input_shape[1:]), folder / f"keras-{name}.onnx"
        for _ in range(20):
            network(rows, training=True)
        network.export(path, format="onnx", verbose=False)
        yield Case(path, rows, gives)
