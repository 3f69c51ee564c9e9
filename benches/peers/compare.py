"""Times certinet beside its peers, and prints the tables of docs/performance.md.

Start it through `run`, on an idle Linux machine. Every figure is a median of alternating runs.
CERTINET_OTHER may name another build of the command, such as an earlier release, to time too.
"""

import argparse
import json
import os
import re
import statistics
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import mnist

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MNIST = Path(os.environ["CERTINET_DATA"]) / "mnist"
BUILT = ROOT / "target/release/certinet"
EARLIER = Path(os.environ["CERTINET_OTHER"]) if "CERTINET_OTHER" in os.environ else None
PAPER = ["--recipe", "paper", "--positive", "5,6,7,8,9"]
Figures = dict[str, float]


def pinned(threads: int, command: list[Any]) -> list[str]:
    return ["taskset", "-c", f"0-{threads - 1}", *map(str, command)]


def medians(rounds: int, entrants: Mapping[str, Callable[[], Figures]]) -> dict[str, Figures]:
    runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for name, entrant in entrants.items():
            for key, value in entrant().items():
                runs[name][key].append(value)
    return {
        name: {key: statistics.median(v) for key, v in own.items()} for name, own in runs.items()
    }


def table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def train(arguments: list[Any], threads: int, binary: Path) -> Figures:
    """The seconds of each part of one run of the command, and its peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        command = [binary, "train", *arguments, "--threads", threads, "--json", "-o", model]
        with subprocess.Popen(
            pinned(threads, command), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            output = process.stdout.read() if process.stdout else b""
            usage = os.wait4(process.pid, 0)[2]
    return {**json.loads(output)["seconds"], "megabytes": usage.ru_maxrss / 1024}


def certinet(
    arguments: list[Any], threads: int = 1, draws: int = 10, epochs: int = 3, binary: Path = BUILT
) -> Figures:
    """Two runs that differ only in their epochs leave out loading, as the peers do."""
    short, long = (
        train([*arguments, "--draws", draws, "--epochs", n], threads, binary)
        for n in (1, 1 + epochs)
    )
    epoch = (long["train"] - short["train"]) / epochs
    return {"epoch": epoch, "evaluate": long["certify"], "megabytes": long["megabytes"]}


class Peer:
    """A script that warms up once, and then takes a turn whenever it is called."""

    def __init__(self, threads: int, script: str, *arguments: Any) -> None:
        command = pinned(threads, [sys.executable, HERE / script, *arguments])
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.read()

    def read(self) -> Figures:
        assert self.process.stdout
        return dict(json.loads(self.process.stdout.readline()))

    def __call__(self) -> Figures:
        print(file=self.process.stdin, flush=True)
        return self.read()


def network(rounds: int, threads: int) -> None:
    torch = ["torch_peer.py", str(MNIST), "--threads", str(threads)]
    peers = {
        "PyTorch": Peer(threads, *torch),
        "`torch.compile`": Peer(threads, *torch, "--compile"),
        "`torch.compile`, own Box–Muller": Peer(threads, *torch, "--compile", "--box-muller"),
        "JAX": Peer(threads, "jax_peer.py", MNIST),
    }
    ours = {"certinet": lambda: certinet([MNIST, *PAPER], threads)}
    if threads == 1:
        ours["certinet, full precision"] = lambda: certinet([MNIST, *PAPER, "--full-precision"])
    if EARLIER:
        ours["The other build"] = lambda: certinet([MNIST, *PAPER], threads, binary=EARLIER)
    found = medians(rounds, {**ours, **peers})
    for peer in peers.values():
        peer.process.communicate()

    def cells(name: str, key: str) -> list[str]:
        return [f"{found[name][key]:.2f}", f"{found[name][key] / found['certinet'][key]:.2f}"]

    rows = [[name, *cells(name, "epoch"), *cells(name, "evaluate")] for name in found]
    table(
        [f"Threads: {threads}", "Epoch, s", "× certinet", "60,000 × 10 draws, s", "× certinet"],
        rows,
    )
    print(f"Peak memory: {found['certinet']['megabytes']:.0f} MB\n")


def kernels(_rounds: int) -> None:
    command = ["cargo", "bench", "-q", "--manifest-path", ROOT / "benches/crates/Cargo.toml"]
    rows = []
    for line in subprocess.check_output(list(map(str, command)), text=True).splitlines():
        found = json.loads(line)
        peers = ", ".join(f"`{name}` {rate:.3g}" for name, rate in found["peers"].items())
        share = f"{100 * found['share_of_peak']:.0f} %" if "share_of_peak" in found else ""
        ours = f"{found['certinet']:.3g} {found['unit']}"
        rows.append([found["measure"], ours, peers, f"{found['ratio']:.2f}", share])
    table(["Kernel", "certinet", "Peers", "× the best", "Share of FMA peak"], rows)


def growth(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        images, labels = Path(folder) / "images", Path(folder) / "labels"
        pixels = mnist.read(MNIST, "images-idx3")[16:]
        images.write_bytes(struct.pack(">4I", 0x803, 6000, 28, 28) + pixels[: 6000 * 784])
        digits = mnist.read(MNIST, "labels-idx1")[8:]
        labels.write_bytes(struct.pack(">2I", 0x801, 6000) + digits[:6000])
        tenth = [images, "--labels", labels, *PAPER]
        found = medians(
            rounds,
            {
                "6,000 rows, T = 10": lambda: certinet(tenth),
                "60,000 rows, T = 10": lambda: certinet([MNIST, *PAPER]),
                "6,000 rows, T = 100": lambda: certinet([*tenth, "--samples", 100], draws=100),
            },
        )
    rows = [
        [name, f"{f['epoch']:.2f}", f"{f['evaluate']:.2f}", f"{f['megabytes']:.0f}"]
        for name, f in found.items()
    ]
    table(["", "Epoch, s", "Certification, s", "Peak MB"], rows)


def output_of(command: list[Any]) -> Any:
    """The JSON on the last line that a command prints, on one core."""
    return json.loads(subprocess.check_output(pinned(1, command), cwd=ROOT).splitlines()[-1])


def versus(rounds: int, ours: Callable[[], Figures], peer: Callable[[], Figures]) -> None:
    found = medians(rounds, {"ours": ours, "peer": peer})
    pairs = [(key, found["ours"][key], theirs) for key, theirs in found["peer"].items()]
    rows = [
        [key, f"{own:.3g}", f"{theirs:.3g}", f"{theirs / own:.2f}"] for key, own, theirs in pairs
    ]
    table(["Seconds", "certinet", "PyTorch", "× certinet"], rows)


def convolution(rounds: int) -> None:
    share = 0.32
    layers = "conv16x5,pool2,conv32x3,pool2,conv48x3,64"
    flags = [MNIST, "--features", "raw", "--layers", layers, "--weights", "fixed", "--batch", 128]
    flags += ["--prior-fraction", share]
    script = ["torch_convolution.py", str(MNIST), str(round(share * 60_000))]
    peers = {"PyTorch": Peer(1, *script), "`torch.compile`": Peer(1, *script, "--compile")}
    ours = {"certinet": lambda: certinet(flags, draws=1, epochs=2)}
    if EARLIER:
        ours["The other build"] = lambda: certinet(flags, draws=1, epochs=2, binary=EARLIER)
    found = {name: own["epoch"] for name, own in medians(rounds, {**ours, **peers}).items()}
    for peer in peers.values():
        peer.process.communicate()
    rows = [[name, f"{own:.2f}", f"{own / found['certinet']:.2f}"] for name, own in found.items()]
    table(["Convolution", "Epoch, s", "× certinet"], rows)


def dropout(rounds: int) -> None:
    build = ["cargo", "build", "-q", "--release", "--features", "cli", "--example", "uci"]
    subprocess.run(build, cwd=ROOT, check=True)

    def times(command: list[Any]) -> Figures:
        found = output_of([*command, "concrete", 1000])
        return {part: found[f"{part}_seconds"] for part in ("train", "predict")}

    versus(
        rounds,
        lambda: times([ROOT / "target/release/examples/uci", "time"]),
        lambda: times([sys.executable, HERE / "torch_uci.py"]),
    )


def one_row(rounds: int) -> None:
    names, bench = (
        ("paper", "auto", "auto with image features"),
        ["cargo", "bench", "-q", "--profile=release", "--features=cli", "--bench=training"],
    )
    flags = ["one prediction", "--measurement-time", "1", "--output-format", "bencher"]

    def ours() -> Figures:
        output = subprocess.check_output([*bench, "--", *flags], cwd=ROOT, text=True)
        found = re.findall(r"bench: +([\d,]+) ns", output)
        return {name: int(ns.replace(",", "")) / 1e9 for name, ns in zip(names, found, strict=True)}

    def peer() -> Figures:
        found = output_of([sys.executable, HERE / "torch_one_row.py"])
        return {name: found[name.split()[0]]["best"] for name in names}

    versus(rounds, ours, peer)


def readers(_rounds: int) -> None:
    subprocess.run([sys.executable, HERE / "read_csv.py"], cwd=ROOT, check=True)


PARTS: dict[str, Callable[[int], None]] = {
    "one-thread": lambda rounds: network(rounds, 1),
    "two-threads": lambda rounds: network(rounds, 2),
    "kernels": kernels,
    "growth": growth,
    "convolution": convolution,
    "dropout": dropout,
    "one-row": one_row,
    "readers": readers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    for part in args.parts or PARTS:
        PARTS[part](args.rounds)


if __name__ == "__main__":
    main()
