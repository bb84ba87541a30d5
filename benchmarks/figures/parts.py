"""The runs behind the published figures, grouped into parts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """A command that runs in the results' folder, and whose output becomes NAME.log there.

    `{root}` stands for the checkout, and `{python}` for this interpreter. Status 1 is a failure,
    unless the log has the text `missed`: then a target was missed, which the figures will show.
    """

    name: str
    command: str
    missed: str | None = None


TABLE = "--shapes {root}/benchmarks/shapes.csv"
LAYERS = f"{TABLE} --groups decode,prefill"
OWN = "--shapes {root}/benchmarks/figures"
GELU = f"{LAYERS} --type bf16 --bias per-row --activation gelu-tanh --alpha 0.015625 --versus"
EVERYTHING = f"{TABLE} --random 100 --overlap-share"

# Both tiles are 128 x 256, so each step of m adds 8 to the tiles that the SMs must share.
STAIRS_TILES = {"f32": "f32_xx_128x256x32_w1x8x1", "bf16": "half_xx_128x256x64_w8x1x1"}
STAIRS_SHAPES = "transa,m,n,k\n" + "".join(f"T,{m},2048,8192\n" for m in range(128, 8193, 128))

PIPES = (
    "sm__pipe_fma_cycles_active",
    "l1tex__data_pipe_lsu_wavefronts",
    "dram__throughput",
)


def program(name: str, command: str, missed: str | None = None) -> Run:
    return Run(name, f"{command} --output {name}.csv", missed)


def bench(name: str, options: str) -> Run:
    return program(name, f"skgemm-bench {options} --verify --rounds 5 --round-ms 2")


def script(name: str, options: str = "") -> str:
    return f"{{python}} {{root}}/clients/python/benchmarks/{name}.py {options}"


def stairs(type_: str) -> list[Run]:
    forced = f"--shapes stairs.csv --type {type_} --solution {STAIRS_TILES[type_]} --schedule"
    return [
        bench(f"stream_k_{type_}", f"{forced} stream-k --versus"),
        bench(f"data_parallel_{type_}", f"{forced} data-parallel --no-peer"),
    ]


def profile() -> Run:
    metrics = ",".join(f"{pipe}.avg.pct_of_peak_sustained_elapsed" for pipe in PIPES)
    kernel = "f32_xn_32x32x128_w1x1x4"
    return Run(
        "ncu",
        f"ncu --clock-control none --kernel-name {kernel} --launch-count 1 --metrics {metrics} "
        f"skgemm-bench -m 2112 -n 64 -k 7168 --transa T --solution {kernel} --batch-invariant "
        "--no-peer --rounds 1",
    )


PARTS: dict[str, list[Run]] = {
    "ratios": [
        bench("f32", f"{EVERYTHING} --type f32"),
        bench("split", f"{TABLE} --random 100 --type f32:split"),
        bench("bf16", f"{EVERYTHING} --type bf16"),
        bench("f16", f"{TABLE} --random 100 --type f16"),
        bench("beta", f"{TABLE} --type bf16 --beta 1"),
    ],
    "types": [
        bench("tf32", f"{TABLE} --type f32:tf32"),
        bench("f64", f"{TABLE} --type f64"),
        bench("e4m3", f"{TABLE} --type e4m3"),
        bench("fast", f"{TABLE} --type e4m3:fast-fp8"),
        bench("i8", f"{TABLE} --type i8"),
        bench("complex", "-m 4096 -n 4096 -k 4096 --type c32,c64"),
    ],
    "corners": [bench("corners", f"{OWN}/corners.csv")],
    "staircase": [run for type_ in STAIRS_TILES for run in stairs(type_)],
    "invariant": [
        bench(
            "invariant",
            f"{LAYERS} --type f32,bf16 --batch-invariant --versus --no-peer",
        )
    ],
    "fused": [
        bench("gelu", GELU),
        bench("gelu_e", f"{GELU} --e-type bf16"),
        program("scaled_mm", script("scaled_mm", TABLE)),
    ],
    "grouped": [program("experts", script("experts"))],
    "sparse": [
        bench(name, f"{shapes} --type bf16,i8,e4m3 --a-format sparse --versus --no-peer")
        for name, shapes in (
            ("sparse_cube", "-m 8192 -n 8192 -k 8192 --transa T"),
            ("sparse", LAYERS),
        )
    ],
    "packed": [bench("packed", f"{OWN}/weights.csv --a-format packed --versus --no-peer")],
    "contractions": [program("einsum", script("einsum"))],
    "profile": [profile()],
    "latency": [Run("latency", "skgemm-latency", missed=" NO ")],
    "contention": [program("contention", "skgemm-contention --type f32,bf16", missed=" NO ")],
    "cliffs": [program("cliffs", "skgemm-cliffs", missed="The worst time")],
    "accuracy": [program("accuracy", "skgemm-accuracy", missed=" NO ")],
    "python": [Run(name, script(name)) for name in ("host_time", "llama")],
    "schedule": [
        Run(
            "schedule",
            "skgemm-bench -m 1280 -n 384 -k 4096 --target gfx942 --cus 12 --schedule stream-k "
            "--plot schedule.svg",
        )
    ],
    "cycles": [Run("cycles", "skgemm-cycles")],
    "sweeps": [
        program(f"sweep_{type_}", f"skgemm-sweep {TABLE} --type {type_} --seconds 20")
        for type_ in ("f32", "bf16")
    ],
}
