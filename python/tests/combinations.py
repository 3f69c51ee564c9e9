"""Rows that suit a set of features, and the model that has them, by the command and by Python."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import certinet
import numpy as np
import onnx
import pandas as pd
from onnx import helper, numpy_helper

WINDOW = 4

#: Each feature's keywords, which are also its flags. The last three are ways to make a model.
FEATURES: dict[str, dict[str, Any]] = {
    "max_miss": {"max_miss": 0.15, "positive": "fault"},
    "max_false_alarm": {"max_false_alarm": 0.15, "positive": "fault"},
    "min_precision": {"min_precision": 0.85, "positive": "fault"},
    "max_error": {"max_error": 0.05},
    "coverage": {"coverage": 0.85},
    "subgroups": {"subgroups": "site"},
    "per_class": {"per_class": True},
    "groups": {"group": "machine"},
    "windows": {"window": WINDOW, "hop": WINDOW, "recording": "run"},
    "integer": {"quantize": "integer"},
    "int8": {"quantize": "int8"},
    "regress": {"regress": True},
    "prior": {},
    "import": {},
    "assess": {},
}

#: δ is small, because some hundreds of claims are tested on fresh rows.
COMMON = {"delta": 0.01, "threads": 1}
QUICK = {"epochs": 6, "learning_rate": 0.03}
SMALL = {"layers": 8}

MODEL, OLD = "model.safetensors", "old.safetensors"

FORKING = """
import json, os, sys
from certinet.__main__ import main

for line in sys.stdin:
    folder, *sys.argv = json.loads(line)
    if os.fork() == 0:
        os.chdir(folder)
        for number, name in enumerate(["stdout", "stderr"], 1):
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
        os._exit(main())
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


class Refusal(Exception):
    """The command ended with status 2, and this message."""


class Command(subprocess.Popen[str]):
    """Forks the command for each call, because starting Python takes far longer than its work."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        super().__init__([sys.executable, "-c", FORKING], stdin=pipe, stdout=pipe, text=True)

    def __call__(self, subcommand: str, *arguments: str, status: int = 0, **keywords: Any) -> Any:
        """Returns the JSON. Keywords become the flags of their names."""
        if subcommand not in ("import", "export", "inspect"):
            keywords["threads"] = 1
        line = ["certinet", subcommand, *arguments, "--json"]
        for name, value in keywords.items():
            value = ",".join(value) if isinstance(value, list) else value
            line.append("--" + name.replace("_", "-") + ("" if value is True else f"={value}"))
        print(json.dumps([str(Path.cwd()), *line]), file=self.stdin, flush=True)
        found = int(self.stdout.readline())
        printed, told = Path("stdout").read_text(), Path("stderr").read_text()
        if found == 2:
            raise Refusal(told)
        assert found == status, f"{' '.join(line)} ended with {found}: {told}{printed}"
        return json.loads(printed)


@dataclass
class Case:
    """Some features together. `"windows" in case` tells whether one is among them."""

    features: tuple[str, ...]

    def __contains__(self, feature: str) -> bool:
        return feature in self.features

    def keywords(self, *only: str) -> dict[str, Any]:
        chosen = [name for name in self.features if name in only or not only]
        return {key: value for name in chosen for key, value in FEATURES[name].items()}

    def rows(self, seed: int) -> pd.DataFrame:
        """The target `y` follows `a + b`. A unit is two rows, or a run of two windows."""
        random, unit = np.random.default_rng(seed), np.arange(1000).repeat(2)
        # Where units are declared, their two rows are nearly one draw.
        draw = unit if "groups" in self or "windows" in self else np.arange(len(unit))
        a, b, noise = random.normal(random.normal(size=(3, len(unit)))[:, draw], 0.05).round(3)
        # The south is harder, so a claim that pooled the sites would fail there.
        is_south = unit % 4 < 2
        number = (a + b + noise * np.where(is_south, 0.4, 0.1)).round(3)
        table = pd.DataFrame({"a": a, "b": b})
        if "assess" in self:
            output = a + b if "regress" in self else 1 / (1 + np.exp(-4 * (a + b)))
            table = pd.DataFrame({"output": output.round(6)})
        if "subgroups" in self:
            table["site"] = np.where(is_south, "south", "north")
        if "groups" in self:
            table["machine"] = 10_000 * seed + (unit // 2 if "windows" in self else unit)
        table["y"] = number if "regress" in self else np.where(number > 0, "fault", "ok")
        if "windows" in self:
            table["run"] = 10_000 * seed + unit
            table = table.loc[table.index.repeat(WINDOW)].reset_index(drop=True)
            for channel in table.columns.intersection(["a", "b"]):
                table[channel] = random.normal(table[channel], 0.05).round(3)
        return table

    def by_command(self, run: Command) -> Any:
        """Writes `rows.csv`, makes `MODEL` from it, and returns the certificate."""
        self.rows(0).to_csv("rows.csv", index=False)
        flags = self._last_step() | {"target": "y", "output": MODEL}
        if "import" in self:
            run("import", write_network(self), output=OLD, **self._importing())
        elif "prior" in self:
            earlier = Case(tuple({"windows", "regress", "assess"}.intersection(self.features)))
            earlier.rows(9).to_csv("old.csv", index=False)
            earlier._from_nothing(run, "old.csv", target="y", output=OLD, **earlier.keywords())

        if "prior" in self:
            return run("train", "rows.csv", prior=OLD, **flags, **QUICK)["certificate"]
        if "import" in self:
            return run("certify", OLD, "rows.csv", **flags)["certificate"]
        return self._from_nothing(run, "rows.csv", **flags)["certificate"]

    def by_python(self) -> Any:
        """The same model from the package. A prior is the one that `by_command` made."""
        keywords, table = self._last_step(), self.rows(0)
        groups = keywords.pop("group", None)
        if "import" in self and "prior" not in self:
            model = certinet.import_onnx(write_network(self), **self._importing())
            model.set_params(threads=keywords.pop("threads"))
            return model.certify(table, "y", groups, **keywords)
        if "assess" in self and "prior" not in self:
            return certinet.assess("y", data=table, groups=groups, **self._assessing() | keywords)
        kind = certinet.Regressor if keywords.pop("regress", False) else certinet.Classifier
        start = {"prior": OLD} if "prior" in self else SMALL
        return kind(**keywords, **start, **QUICK).fit(table, "y", groups)

    def _from_nothing(self, run: Command, data: str, **flags: Any) -> Any:
        if "assess" in self:
            return run("assess", data, **self._assessing() | flags)
        return run("train", data, **flags, **SMALL, **QUICK)

    def _last_step(self) -> dict[str, Any]:
        """The keywords, less those that the step before has settled."""
        settled = {}
        if "import" in self:
            settled = self._importing()
        elif "prior" in self:
            settled = self.keywords("windows")
        return COMMON | {name: it for name, it in self.keywords().items() if name not in settled}

    def _assessing(self) -> dict[str, Any]:
        if "regress" in self:
            return {"prediction": "output"}
        return {"score": "output", "positive": "fault"}

    def _importing(self) -> dict[str, Any]:
        classes = {} if "regress" in self else {"classes": ["fault", "ok"]}
        names = {"columns": ["a", "b"], "target": "y"}
        return names | classes | self.keywords("integer", "int8", "regress")


def write_network(case: Case) -> str:
    """An ONNX file whose hidden layer adds `a` and `b`. Returns its name."""
    weights = {
        "first": [[1, -1], [0.97, -1.03]],
        "last": [[1], [-1]] if "regress" in case else [[2, -2], [-2, 2]],
    }
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["x", "first"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["hidden"]),
            helper.make_node("MatMul", ["hidden", "last"], ["y"]),
        ],
        "plane",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 2])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(it), name) for name, it in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), "plane.onnx")
    return "plane.onnx"
