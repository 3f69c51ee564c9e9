"""Writes small valid files for each fuzz target to start from. Its argument is the binary."""

import gzip
import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np

CORPUS = Path(__file__).resolve().parent / "corpus"


def place(target: str, name: str) -> Path:
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    return CORPUS / target / name


def data_files() -> None:
    random = np.random.default_rng(0)
    rows = [
        f"{random.normal():.2f},{'red' if row % 3 else 'NA'},2024-02-{row + 1:02},{row % 2}"
        for row in range(24)
    ]
    table = "\n".join(["size,colour,day,y", *rows, ""])
    place("text", "plain").write_text(table)
    place("text", "blanks").write_text(table.replace(",", " "))
    place("text", "gzipped").write_bytes(gzip.compress(table.encode()))
    european = "Title\r\n" + table.replace(",", ";").replace(".", ",").replace("red", '"r;""d"')
    place("text", "european").write_text(european, encoding="utf-16")
    untidy = table.replace("y\n", "y\nmm,,,\n", 1).replace("red", '"\\"r"') + "Total,3\n\0\0"
    place("text", "untidy").write_text(untidy)
    stamps = [f"23/03/{row + 1:02},{row}:30,20230301:10{row:02},{row % 2}\n" for row in range(24)]
    place("text", "stamps").write_text("".join(stamps))

    kinds = ["size real", "'co lour' {red,'b\\'c'}", "day date", "y {0,1}"]
    head = "@relation r\n" + "".join(f"@attribute {kind}\n" for kind in kinds) + "@data\n"
    place("arff", "mixed").write_text(head + "\n".join([*rows, "% note", "{0 2, 3 1}"]))
    pairs = [f"{row % 2} qid:{row // 3} 1:{row / 7:.2f} {2 + row % 3}:1 # a\n" for row in range(24)]
    place("libsvm", "ranked").write_text("1 1:1 2:1\n" * 5 + "".join(pairs))
    records = [{"in": {"a": row / 4, "b": [row % 3, None]}, "y": row < 9} for row in range(24)]
    place("json", "lines").write_text("\n".join(map(json.dumps, records)))
    place("json", "array").write_text(json.dumps(records))
    place("json", "columns").write_text('{"a": [1, NaN, 3], "y": ["p", "q", "p"]}')
    place("json", "split").write_text('{"columns": ["a", "y"], "data": [[1, 0], [2, 1]]}')

    images = random.integers(0, 256, (12, 6, 6), dtype="u1")
    labels = np.arange(12) % 2
    numbers = np.column_stack([random.normal(size=(12, 2)), labels])
    np.save(place("npy", "little.npy"), numbers.astype("<f4"))
    np.save(place("npy", "big.npy"), np.asfortranarray(numbers.astype(">i2")))
    np.save(place("npy", "images.npy"), images)
    np.savez(place("npz", "stored.npz"), x=numbers, y=labels.astype(str))
    np.savez_compressed(place("npz", "deflated.npz"), x_train=images, y_train=labels)
    place("idx", "images").write_bytes(struct.pack(">4I", 0x803, 12, 6, 6) + images.tobytes())
    floats = numbers.astype(">f4").tobytes()
    place("idx", "floats").write_bytes(struct.pack(">3I", 0xD02, 12, 3) + floats)


def models(certinet: str) -> None:
    table, images = CORPUS / "text/plain", CORPUS / "npz/deflated.npz"
    settings = [
        (table, "--layers 2 --per-class --classes 0,1,2"),
        (table, "--layers 2,res --weights laplace --quantize int8 --positive 1"),
        (table, "--layers 2 --regress --target size --coverage 0.3 --drop-rate 0.1 --tau 1"),
        (images, "--layers conv2x3p1,pool2 --positive 1"),
        (
            images,
            "--layers 2 --features gradients --weights dropconnect --drop-rate 0.1 --positive 1",
        ),
        (images, "--layers none --features dct --positive 1"),
    ]
    for number, (data, flags) in enumerate(settings):
        model = str(place("model", str(number)))
        command = [certinet, "train", str(data), *flags.split(), "--epochs", "1", "-o", model]
        subprocess.run([*command, "--draws", "1"], check=True, capture_output=True)


if __name__ == "__main__":
    data_files()
    models(sys.argv[1])
