"""Writes one table in every format with the tools that people use, and checks that each file gives
the same certificate and the same predictions. Then it tries files that must be refused.

Its argument is the binary. It needs pandas, pyarrow, polars, openpyxl, xlwt, scikit-learn and
liac-arff. Spark writes its own folder if pyspark is installed; pyarrow imitates it in any case.
"""

import datetime as dt
import decimal
import importlib
import importlib.util
import json
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import arff
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from sklearn import datasets

CERTINET = Path(sys.argv[1]).resolve()
ROWS = 300
QUICK = "--epochs 2 --layers 4 --threads 2 --json"
MEMORY_CAP = 1 << 30


def run(arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [CERTINET, *arguments.split()],
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
    )


def output(arguments: str) -> str:
    done = run(arguments)
    assert done.returncode == 0, f"{arguments}: {done.stderr}"
    return done.stdout


def mixed_table() -> Any:
    random = np.random.default_rng(0)
    start = dt.datetime.fromisoformat("2023-01-01")
    stamps = [start + dt.timedelta(seconds=int(s)) for s in random.integers(0, 30_000_000, ROWS)]
    level = random.normal(size=ROWS).round(3)
    return pd.DataFrame(
        {
            "level": np.where(random.random(ROWS) < 0.1, np.nan, level),
            "count": pd.array(random.choice(np.array([1, 5, -300, None]), ROWS), dtype="Int64"),
            "city": pd.Categorical(random.choice(np.array(["Köln", "Ems, Bad", None]), ROWS)),
            "open": random.random(ROWS) < 0.5,
            "stamp": stamps,
            "day": [stamp.date() for stamp in reversed(stamps)],
            "price": [
                decimal.Decimal(int(cents)) / 100 for cents in random.integers(-999, 999, ROWS)
            ],
            "site": ["north east"] * (ROWS // 2) + ["south"] * (ROWS // 2),
            "label": np.where(level > 0, "high", "low"),
        }
    )


def parquet_files(frame: Any) -> Iterator[str]:
    frame.to_parquet("pandas.parquet")
    yield "pandas.parquet"
    frame.set_axis(np.arange(ROWS) ** 2).to_parquet("indexed.parquet", compression="gzip")
    yield "indexed.parquet"
    frame.to_parquet("v2.parquet", data_page_version="2.0", compression="zstd", row_group_size=70)
    yield "v2.parquet"
    frame.to_parquet("partitions", partition_cols=["site"])
    yield "partitions --target label"
    polars = pl.from_pandas(frame)
    polars.write_parquet("polars.parquet")
    yield "polars.parquet"
    polars.write_csv("polars.csv")
    yield "polars.csv"
    polars.write_ndjson("polars.jsonl")
    yield "polars.jsonl"

    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    table = pa.Table.from_pandas(frame)
    for part in range(12):
        pq.write_table(table.slice(25 * part, 25), f"parts/part-{part}.parquet", flavor="spark")
    yield "parts"
    if importlib.util.find_spec("pyspark"):
        builder = importlib.import_module("pyspark.sql").SparkSession.builder
        spark = builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
        rows = spark.read.parquet(str(Path("parts/part-0.parquet").resolve())).limit(0)
        rows = spark.createDataFrame(
            [tuple(row.values()) for row in table.to_pylist()], rows.schema
        )
        rows.write.option("maxRecordsPerFile", 70).parquet(str(Path("spark").resolve()))
        spark.stop()
        yield "spark"


def other_files(frame: Any) -> Iterator[str]:
    frame = frame.astype({"price": float})
    for orient in ("records", "columns", "split"):
        frame.to_json(f"{orient}.json", orient=orient, date_format="iso")
        yield f"{orient}.json"
    frame.to_json("pandas.jsonl.gz", orient="records", lines=True, date_format="iso")
    yield "pandas.jsonl.gz"

    frame.to_excel("pandas.xlsx")
    yield "pandas.xlsx"
    commas = frame["level"].map(lambda level: str(level).replace(".", ","), na_action="ignore")
    frame.assign(level=commas).to_excel("pasted.xlsx", index=False)
    yield "pasted.xlsx"
    with pd.ExcelWriter("report.xlsx") as writer:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(writer, sheet_name="About")
        frame.to_excel(writer, sheet_name="Readings", index=False, startrow=2, startcol=1)
        writer.sheets["Readings"]["A1"] = "Pump trial"
        writer.sheets["Readings"].append([None, "Total", 12])
    yield "report.xlsx --sheet Readings"

    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm:ss")
    sheet = book.add_sheet("Readings")
    for line, row in enumerate([list(frame), *rows]):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell, *[dated] * isinstance(cell, dt.date))
    book.save("old.xls")
    yield "old.xls"

    kinds = {"level": "REAL", "count": "INTEGER", "price": "REAL", "label": ["high", "low"]}
    attributes = [(name, kinds.get(name, "STRING")) for name in frame]
    text = arff.dumps({"relation": "pumps", "attributes": attributes, "data": rows})
    Path("liac.arff").write_text(text, encoding="utf-8")
    yield "liac.arff"


def numeric_files() -> Iterator[str]:
    random = np.random.default_rng(1)
    x = random.normal(size=(ROWS, 5)).round(2) * (random.random((ROWS, 5)) < 0.7)
    y = (x[:, 0] > 0).astype(int)
    np.savetxt("numbers.csv", np.column_stack([x, y]), delimiter=",")
    yield "numbers.csv"
    for first in (0, 1):
        datasets.dump_svmlight_file(x, y, f"from-{first}.svm", zero_based=first == 0)
        yield f"from-{first}.svm"
    np.savez("numbers.npz", x=x, y=1 - y, other=y)
    yield "numbers.npz --target other"


def check_alike(files: list[str]) -> None:
    results = []
    for file in files:
        trained = json.loads(output(f"train {file} -o model {QUICK}"))
        path = file.split()[0]
        output(f"verify model {path}")
        scored = json.loads(output(f"report model {path} -o report.html --json"))
        predicted = output(f"predict model {path}")
        results.append((trained["certificate"], scored["test_error"], predicted))
        assert results[-1] == results[0], f"{file} is not read as {files[0]} is"
    print(f"{len(files)} files give the bound {results[0][0]['bound']}: {', '.join(files)}")


def refused_files(frame: Any) -> Iterator[tuple[str, str]]:
    """Each file, and what its refusal must say."""
    texts = pa.chunked_array([pa.array(["a" * (1 << 20)])] * 1100)
    vast = pa.table({"text": texts, "label": np.arange(1100) % 2})
    pq.write_table(vast, "vast.parquet", compression="zstd", use_dictionary=False)
    yield "vast.parquet", "the limit"
    with zipfile.ZipFile("pandas.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile("padded.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, contents in parts.items():
            with book.open(name, "w") as part:
                part.write(contents)
                part.writelines([b" " * (1 << 20)] * 1100 * name.endswith("sheet1.xml"))
    yield "padded.xlsx", "the limit"
    corners = openpyxl.Workbook()
    corners.active["A1"] = corners.active["XFD1048576"] = 1
    corners.save("corners.xlsx")
    yield "corners.xlsx", "the limit"

    yield "report.xlsx", 'not "Readings"; choose with --sheet'
    yield "report.xlsx --sheet Other", '"About", "Readings"'
    frame.assign(level=[[1.0]] * ROWS).to_parquet("lists.parquet")
    yield "lists.parquet", "--ignore"
    frame.to_parquet("brotli.parquet", compression="brotli")
    yield "brotli.parquet", "snappy, zstd or gzip"
    for name in ("pandas.parquet", "pandas.xlsx"):
        Path(f"cut-{name}").write_bytes(Path(name).read_bytes()[:-100])
        yield f"cut-{name}", "cut short"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        frame = mixed_table()
        frame.to_csv("pandas.csv", index=False)
        check_alike(["pandas.csv", *parquet_files(frame), *other_files(frame)])
        check_alike(list(numeric_files()))
        for file, cause in refused_files(frame):
            done = run(f"train {file} -o model {QUICK}")
            assert done.returncode == 2, f"{file}: {done}"
            assert cause in done.stderr, f"{file}: {done.stderr}"
        print("The files that cannot be read are refused.")


if __name__ == "__main__":
    main()
