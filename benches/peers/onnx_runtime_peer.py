"""Times an imported convolutional network beside ONNX Runtime, each on one thread.

    python benches/peers/onnx_runtime_peer.py FOLDER

FOLDER holds Fashion-MNIST's four files. The network is trained in PyTorch for 300 steps, exported,
imported, certified and verified. It needs numpy, torch, onnxscript, onnxruntime and cargo. ONNX
Runtime's time is that of its best batch size, on floats that are scaled beforehand, and includes a
call from Python with its input and output already bound.
"""

import gzip
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import nn

ROOT = Path(__file__).resolve().parents[2]
ROWS, ROUNDS, BATCHES = 2048, 7, [8, 32, 256]


def read(folder: Path, name: str, header: int) -> Any:
    contents = gzip.decompress((folder / f"{name}-ubyte.gz").read_bytes())
    return np.frombuffer(contents, np.uint8, offset=header).copy()


def export_network(folder: Path, path: Path) -> None:
    torch.manual_seed(0)
    images = torch.from_numpy(read(folder, "train-images-idx3", 16)).view(-1, 1, 28, 28)
    labels = torch.from_numpy(read(folder, "train-labels-idx1", 8)).long()
    network = nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Dropout(0.2), nn.Linear(32 * 7 * 7, 64), nn.ReLU(), nn.Linear(64, 10)),
    )
    adam = torch.optim.Adam(network.parameters(), 0.002)
    for rows in torch.randperm(len(labels)).split(64)[:300]:
        adam.zero_grad()
        nn.functional.cross_entropy(network(images[rows] / 255), labels[rows]).backward()
        adam.step()
    example, any_rows = (images[:2] / 255,), ({0: "rows"},)
    torch.onnx.export(network.eval(), example, path, dynamic_shapes=any_rows, verbose=False)


def peer_seconds(session: Any, images: Any, batch: int) -> float:
    """The time for each row."""
    bindings = [session.io_binding() for _ in range(ROWS // batch)]
    outputs = np.zeros((batch, 10), np.float32)
    for binding, rows in zip(bindings, np.split(images, len(bindings)), strict=True):
        binding.bind_cpu_input(session.get_inputs()[0].name, rows)
        output = onnxruntime.OrtValue.ortvalue_from_numpy(outputs)
        binding.bind_ortvalue_output(session.get_outputs()[0].name, output)
    session.run_with_iobinding(bindings[0])
    start = time.perf_counter()
    for binding in bindings:
        session.run_with_iobinding(binding)
    return (time.perf_counter() - start) / ROWS


def cargo(*arguments: str | Path) -> bytes:
    return subprocess.check_output(["cargo", "--quiet", *arguments], cwd=ROOT)


def main(folder: Path) -> None:
    work = ROOT / "target" / "onnx-runtime"
    work.mkdir(parents=True, exist_ok=True)
    network, imported, model = (work / name for name in ("network.onnx", "imported", "model"))
    export_network(folder, network)
    certinet = ("run", "--release", "--features=cli", "--")
    cargo(*certinet, "import", network, "--divisor", "255", "-o", imported)
    certified = json.loads(cargo(*certinet, "certify", imported, folder, "-o", model, "--json"))
    cargo(*certinet, "verify", model, folder)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(network, options)
    images = read(folder, "t10k-images-idx3", 16).reshape(-1, 1, 28, 28)[:ROWS] / np.float32(255)
    rounds = []
    for _ in range(ROUNDS):
        bench = ("bench", "--profile=release", "--features=cli", "--bench=predict", "--")
        timed = json.loads(cargo(*bench, model, folder))
        times = {f"certinet {way}": value for way, value in timed.items()}
        times["onnxruntime batch"] = min(peer_seconds(session, images, size) for size in BATCHES)
        times["onnxruntime one row"] = peer_seconds(session, images, 1)
        rounds.append(times)
    medians = {way: statistics.median(one[way] for one in rounds) for way in rounds[0]}
    print(f"Verified bound {certified['certificate']['bound']:.4f}; ORT {onnxruntime.__version__}")
    for way in ("batch", "one row"):
        ours, theirs = (1e6 * medians[f"{who} {way}"] for who in ("certinet", "onnxruntime"))
        print(f"{way}: {ours:.1f} µs a row against {theirs:.1f}, a ratio of {ours / theirs:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
