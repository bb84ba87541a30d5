"""The tables of the manual, in Markdown. Each function yields its heading, and then its rows."""

import re
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from parts import PARTS, PIPES
from results import Results, Row, shape_name, values

Table = Iterator[list[str]]

TYPES = {
    "f32": "f32",
    "split": "f32, split",
    "tf32": "f32, TF32",
    "f64": "f64",
    "bf16": "bf16",
    "f16": "f16",
    "e4m3": "e4m3",
    "fast": "e4m3, fast",
    "i8": "i8",
}


def figure(
    numbers: list[float], combine: Callable[[list[float]], float] = geometric_mean, digits: int = 2
) -> str:
    return f"{combine(numbers):.{digits}f}" if numbers else ""


def span(numbers: list[float], digits: int = 2) -> str:
    least, most = figure(numbers, min, digits), figure(numbers, max, digits)
    return least if least == most else f"{least} to {most}"


def found(pattern: str, text: str) -> list[float]:
    return [float(number) for number in re.findall(pattern, text)]


def mean_and_worst(rows: list[Row], column: str = "ratio") -> list[str]:
    """How many rows have a figure, their mean, and the worst, with its shape."""
    rows = [row for row in rows if row.get(column)]
    if not rows:
        return [""] * 4
    worst = (max if column == "cost" else min)(rows, key=lambda row: float(row[column]))
    means = figure(values(rows, column)), figure(values([worst], column))
    return [str(len(rows)), *means, shape_name(worst)]


def ratios(results: Results) -> Table:
    yield ["Type", "Shapes", "Table", "Its worst", "Random", "Its worst", "TN 4096³, TFLOP/s"]
    for run, name in TYPES.items():
        table, random = values(results.table(run)), values(results.random(run))
        cube = results.rows(run, transa="T", transb="N", m="4096", n="4096", k="4096")
        means = [figure(table), figure(table, min), figure(random), figure(random, min)]
        yield [name, str(len(table) or ""), *means, figure(values(cube, "tflops"), digits=0)]


def large_squares(results: Results) -> Table:
    yield ["Type", "Squares from 4096 up"]
    for run, name in TYPES.items():
        large = [row for row in results.rows(run, group="square") if int(row["m"]) >= 4096]
        yield [name, span(values(large))]
    for name in ("c32", "c64"):
        yield [name, span(values(results.rows("complex", type=name)))]


def groups(results: Results) -> Table:
    runs = {"f32": "f32", "split": "Split", "bf16": "bf16", "f16": "f16", "beta": "bf16, beta 1"}
    yield ["Group of the table", *runs.values()]
    for group in dict.fromkeys(row["group"] for run in runs for row in results.table(run)):
        yield [group, *(figure(values(results.rows(run, group=group))) for run in runs)]


def without_overlap(results: Results) -> Table:
    yield ["Without launch overlap", "Table", "Random"]
    for run in ("f32", "bf16"):
        sets = results.table(run), results.random(run)
        yield [run, *(figure(values(rows, "no_overlap_ratio")) for rows in sets)]


def workspace(results: Results) -> Table:
    yield ["Type", "The most workspace in the table, MiB"]
    for run, name in TYPES.items():
        mib = [kib / 1024 for kib in values(results.table(run), "workspace_kib")]
        yield [name, figure(mib, max, digits=0)]


def losses(results: Results) -> Table:
    yield ["Type", "Where cuBLAS is furthest ahead"]
    for run, name in TYPES.items():
        slower = [row for row in results.rows(run) if row["ratio"] and float(row["ratio"]) < 1]
        worst = sorted(slower, key=lambda row: float(row["ratio"]))[:4]
        yield [name, "; ".join(f"{shape_name(row)}: {figure(values([row]))}" for row in worst)]


def corners(results: Results) -> Table:
    yield ["Group of corners.csv", "Shapes", "Mean", "Worst", "At"]
    for group in dict.fromkeys(row["group"] for row in results.rows("corners")):
        yield [group, *mean_and_worst(results.rows("corners", group=group))]


def latency(results: Results) -> Table:
    yield ["Host time over a bare launch, µs", "Bare launch", "skgemm", "cuBLAS"]
    for line in results.log("latency").splitlines():
        match re.split(" {2,}", line):
            case ["case", *_]:
                pass
            case [name, bare, _, added, _, _, _, _, peer]:
                yield [name, bare, added, peer]
            case [name, ours, _, _, peer]:
                yield [name, "", f"{ours} ms", f"{peer} ms"]


def contention(results: Results) -> Table:
    ways = {"dynamic": "Dynamic", "static": "Static", "peer": "cuBLAS"}
    yield ["4096³, over what the free SMs allow", *ways.values()]
    for type_ in ("f32", "bf16"):
        for held in ("0", "32"):
            rows = [results.rows("contention", type=type_, held=held, way=way) for way in ways]
            yield [f"{type_}, {held} held", *(figure(values(row, "over_allowed")) for row in rows)]


def cliffs(results: Results) -> Table:
    thin: dict[str, Row] = {
        "f32 with m or n of 1, at 16192": {"group": "vector"},
        "f32 144 x 16 x 2^22": {"group": "deep", "k": str(2**22)},
        "f32 2 x 2 x 8,000,000": {"type": "f32", "transa": "N", "k": "8000000"},
        "f64 2 x 2 x 8,000,000": {"type": "f64", "transa": "N", "k": "8000000"},
    }
    yield ["Cliffs", "skgemm", "cuBLAS"]
    for name, cells in thin.items():
        rows = [row for row in results.rows("cliffs", **cells) if row["ratio"]]
        ours = values(rows, "memory_share")
        peers = [share / ratio for share, ratio in zip(ours, values(rows), strict=True)]
        yield [f"Share of the memory's peak: {name}", span(ours), span(peers)]
    sides = (found(rf"{side} +([\d.]+):", results.log("cliffs")) for side in ("skgemm", "the peer"))
    yield ["The worst time over a larger shape's, from 4095 to 4097", *map(figure, sides)]


def accuracy(results: Results) -> Table:
    yield ["Error over that of cuBLAS's SGEMM", "Cases", "Ratio"]
    errors = values(results.rows("accuracy"))
    yield ["f32, split", str(len(errors) or ""), span(errors)]


def sweeps(results: Results) -> Table:
    yield ["The model's share of the best speed", "Table", "Its worst"]
    for type_ in ("f32", "bf16"):
        summary = results.log(f"sweep_{type_}").partition("The model's share")[2]
        shares = (found(rf"\n +all .*?{word} +([\d.]+)", summary) for word in ("mean", "worst"))
        yield [type_, *map(figure, shares)]


def invariant(results: Results) -> Table:
    yield ["Batch-invariant time over the default's", "Mean", "Worst", "At"]
    for type_ in ("f32", "bf16"):
        yield [type_, *mean_and_worst(results.rows("invariant", type=type_), "cost")[1:]]


def fused(results: Results) -> Table:
    yield ["Prefill and decode", "Shapes", "Mean", "Worst", "At"]
    for run, name in (("gelu", "bf16 with bias and GELU"), ("gelu_e", "The same with E")):
        rows = results.rows(run)
        yield [f"{name}: our time over our plain time", *mean_and_worst(rows, "cost")]
        yield [f"{name}: cuBLASLt's time over ours", *mean_and_worst(rows)]
    for recipe in dict.fromkeys(row["recipe"] for row in results.rows("scaled_mm")):
        rows = results.rows("scaled_mm", recipe=recipe)
        yield [f"e4m3 in {recipe}: `torch._scaled_mm`'s time over ours", *mean_and_worst(rows)]


def sparse(results: Results) -> Table:
    yield ["Our dense time over our sparse time", "TN 8192 cubed", "Prefill", "Decode"]
    for type_ in ("bf16", "i8", "e4m3"):
        sets = [results.rows("sparse_cube", type=type_)]
        sets += [results.rows("sparse", type=type_, group=x) for x in ("prefill", "decode")]
        yield [type_, *(figure([1 / x for x in values(rows, "cost")]) for rows in sets)]


def packed(results: Results) -> Table:
    weights = {
        "misaligned": "bf16, misaligned",
        "fp8_by_m": "fp8, with m contiguous",
        "fp8_bf16": "fp8, for bf16 tokens",
        "mx_bf16": "MX fp4, for bf16 tokens",
        "split": "f32, split",
    }
    yield ["Weight", "16 tokens", "512 tokens"]
    for group, name in weights.items():
        sets = (results.rows("packed", group=group, n=n) for n in ("16", "512"))
        yield [name, *(figure(values(rows, "cost")) for rows in sets)]


def grouped(results: Results) -> Table:
    rows = results.rows("experts")
    phases = list(dict.fromkeys(row["phase"] for row in rows))
    yield ["Grouped bf16: up, down", *phases]
    for model, count in dict.fromkeys((row["model"], row["experts"]) for row in rows):
        layers = (results.rows("experts", model=model, phase=phase) for phase in phases)
        cells = (", ".join(f"{ratio:.2f}" for ratio in values(both)) for both in layers)
        yield [f"{model}, {count} experts", *cells]


def contractions(results: Results) -> Table:
    peers = {
        "gemm_ratio": "Our GEMM of the same size",
        "torch_ratio": "`torch.einsum`",
        "torch_contiguous_ratio": "The same, made contiguous",
    }
    yield ["Time over that of our contraction, bf16", *peers.values()]
    for folds, name in (("yes", "Folds"), ("no", "Needs packing")):
        rows = results.rows("einsum", folds=folds)
        yield [name, *(span(values(rows, column)) for column in peers)]


def profile(results: Results) -> Table:
    yield ["Busy, % of the peak", "FMA units", "Shared-memory pipe", "Memory"]
    shares = (found(rf"{pipe}\S* +% +([\d.]+)", results.log("ncu")) for pipe in PIPES)
    yield ["Batch-invariant f32 TN 2112 x 64 x 7168", *(figure(x, digits=0) for x in shares)]


TABLES = (
    ratios,
    large_squares,
    groups,
    without_overlap,
    workspace,
    losses,
    corners,
    latency,
    contention,
    cliffs,
    accuracy,
    sweeps,
    invariant,
    fused,
    grouped,
    sparse,
    packed,
    contractions,
    profile,
)


def markdown(table: Table) -> str:
    """Leaves out the rows that have no figure, and the table if that is all of them."""
    heading = next(table)
    rows = [row for row in table if any(row[1:])]
    lines = [heading, ["---"] * len(heading), *rows] if rows else []
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def all_tables(results: Results) -> str:
    logs = (results.log(run.name) for part in PARTS.values() for run in part)
    devices = {line for log in logs for line in re.findall(r"^Device: .*\)\.", log, re.MULTILINE)}
    sections = [
        *(f"{device}\n" for device in sorted(devices)),
        *(markdown(table(results)) for table in TABLES),
        *(results.log(run.name) for run in PARTS["python"]),  # These print Markdown themselves.
    ]
    return "\n".join(filter(None, sections))
