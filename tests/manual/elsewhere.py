"""What the manual shows and check.py does not run, with the file that does."""

# The start of a command, and the CI step or benchmark that runs it.
COMMANDS = {
    "cargo install --path . --features cli": ".ci/package",
    "cargo test": ".ci/run",
    "CERTINET_DATA=DATA .ci/targets": ".ci/run",
    ".ci/c-export": ".ci/run",
    "arm-none-eabi-gcc": ".ci/c/answers.py",
    "rustup target add": ".ci/tools.sh",
    "cd examples/firmware": ".ci/firmware.py",
    "python3 rows.py": ".ci/firmware.py",
    "cargo run --release # ": ".ci/firmware.py",
    "examples/web/build": ".ci/targets",
    # Benchmarks, which take minutes or hours. CI only compiles or lints them.
    "CERTINET_DATA=DATA benches/peers/run": "benches/peers/run",
    "cargo bench --bench kernels": "benches/kernels.rs",
    "cargo bench --bench own_loop": "benches/own_loop.rs",
    'RUSTFLAGS="-C symbol-mangling-version=v0" perf record': "benches/training.rs",
    "perf report": "benches/training.rs",
    "cargo run --release --features io --example table_1": "examples/table_1/main.rs",
}

# Pages whose blocks in a language are taken out and run by a CI step.
BLOCKS = {
    ("README.md", "python"): ".ci/python",
    ("README.md", "rust"): ".ci/package",
    ("docs/python.md", "python"): ".ci/python",
}

# Pages whose Python or Rust is quoted: each line must stand in one of these files, which are run.
QUOTED = {
    "python/README.md": ["README.md"],
    "docs/embedded.md": ["src/runtime/infer/engine.rs"],
    "docs/library.md": ["examples/own_loop/posterior.rs"],
    "docs/other-models.md": ["docs/python.md", "benches/peers/onnx_runtime_peer.py"],
    "docs/paper.md": ["src/learn/estimator/mod.rs"],
}

# Other programs whose flags the manual names.
FLAGS = ["examples/table_1/main.rs"]
