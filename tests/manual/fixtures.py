"""Small seeded files, under the names that the manual and --help use."""

import gzip
import struct
import subprocess

import numpy as np
import onnx
import pandas as pd

random = np.random.default_rng(0)


def outcomes(rows):
    is_fault = random.random(rows) < 0.5
    return {
        "load": random.normal(4 * is_fault),
        "heat": random.normal(size=rows),
        "site": random.choice(["north", "south"], rows),
        "outcome": np.where(is_fault, "fault", "ok"),
    }


def prices(rows):
    area = random.uniform(30, 200, rows)
    return {"area": area, "guess": 3 * area, "price": random.normal(3 * area, 20)}


def pumps(rows):
    is_worn = random.random(rows) < 0.5
    return {
        "temperature": random.normal(60 + 15 * is_worn, 4).round(2),
        "kind": random.choice(["axial", "gear", "piston"], rows),
        "pressure": random.normal(5, 1, rows).round(2),
        "state": np.where(is_worn, "worn", "sound"),
    }


def scores(rows):
    shares, p = random.dirichlet([0.3] * 3, rows), random.beta(0.3, 0.3, rows)
    kinds = ["cat", "dog", "fox"]
    return dict(zip(kinds, shares.T)) | {
        "kind": [random.choice(kinds, p=row) for row in shares],
        "p": p,
        "y": random.binomial(1, p),
    }


def motion(people):
    recording = np.repeat(np.arange(2 * people), 256)
    is_walking = recording % 2
    swing = is_walking * np.sin(np.arange(len(recording)) / 3)
    return {axis: random.normal(swing, 0.3) for axis in "xyz"} | {
        "person": [f"P{number // 2}" for number in recording],
        "recording": recording,
        "activity": np.where(is_walking, "walk", "rest"),
    }


def digits(rows, side=12):
    """Noisy images, in which the label is the number of the bright line."""
    labels = random.integers(10, size=rows, dtype=np.uint8)
    images = random.integers(100, size=(rows, side, side), dtype=np.uint8)
    images[np.arange(rows), labels] += 150
    return images, labels


def write_idx(path, array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    path.write_bytes(gzip.compress(header + array.tobytes()))


def write_network(path, signature, body, weights):
    text = f'<ir_version: 8, opset_import: ["": 17]> network {signature} {{ {body} }}'
    network = onnx.parser.parse_model(text)
    network.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(weights), "w"))
    onnx.save(network, path)


def write(folder, certinet):
    images, labels = digits(300)
    tables = {name: outcomes(500) for name in ["new.csv", "test.csv", "log.csv"]} | {
        "data.csv": outcomes(800),
        "DATA": outcomes(2000),
        "houses.csv": prices(400),
        "later.csv": prices(100),
        "prices.csv": prices(200),
        "pumps.csv": pumps(600),
        "scores.csv": scores(1000),
        "motion.csv": motion(12),
        "session.csv": motion(1),
        "digits.csv": dict(enumerate(images[:, :10, 0].T)) | {"digit": labels},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).rename(columns=str).to_csv(folder / name, index=False)

    (folder / "mnist").mkdir()
    for part, rows in ("train", 200), ("t10k", 50):
        images, labels = digits(rows)
        write_idx(folder / f"mnist/{part}-images-idx3-ubyte.gz", images)
        write_idx(folder / f"mnist/{part}-labels-idx1-ubyte.gz", labels)

    images, labels = digits(200)
    np.savez(folder / "unseen.npz", x=images, y=labels)
    write_network(
        folder / "network.onnx",
        "(float[N, 1, 12, 12] x) => (float[N, 10] y)",
        "flat = Flatten(x) y = MatMul(flat, w)",
        np.repeat(np.eye(12, 10), 12, axis=0),
    )
    write_network(
        folder / "table.onnx",
        "(float[N, 2] x) => (float[N, 2] y)",
        "y = MatMul(x, w)",
        [[1, -1], [0, 0]],
    )

    (folder / ".config/fish/completions").mkdir(parents=True)
    for line in [
        "train data.csv --layers 8 -o model.safetensors",
        "export model.safetensors -o device.safetensors",
    ]:
        subprocess.run([certinet, *line.split()], cwd=folder, check=True, capture_output=True)
