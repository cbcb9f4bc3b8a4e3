"""Time and memory that the Vulkan layer takes for real modules."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from statistics import median

import corpus
from drivers import LAVAPIPE_22, LAVAPIPE_26, Driver
from tools import (
    LAYER,
    PROGRAMS,
    ROOT,
    SCRATCH,
    SPVMEND,
    USER_FOLDER,
    Samples,
    interleaved,
    least,
    measure,
    print_table,
    read_samples,
    run,
    write_pack,
)

THREE_PATCHES = "subgroup-barrier signed-mod volatile-local"
# The commonest arithmetic in the corpus, so that the rules are tried often.
INTEGER_OPERATIONS = """IAdd IMul ISub UDiv SDiv UMod SMod BitwiseAnd BitwiseOr BitwiseXor ShiftLeftLogical
    ShiftRightLogical ShiftRightArithmetic IEqual INotEqual ULessThan SLessThan UGreaterThan SGreaterThan
    ULessThanEqual UGreaterThanEqual SGreaterThanEqual GLSL.UMin GLSL.UMax""".split()
FLOAT_OPERATIONS = "FAdd FMul FSub FDiv FOrdLessThan GLSL.FMax".split()


@cache
def packs() -> list[tuple[str, Path, list[int]]]:
    sources = {"llama.cpp": corpus.llama_modules(), "libclc": corpus.libclc_modules()}
    return [
        (name, write_pack(name, (each.code for each in modules)), [len(each.code) for each in modules])
        for name, modules in sources.items()
        if modules
    ]


def only(patches: str) -> tuple[str, ...]:
    return ("--disable", "all", *(word for patch in patches.split() for word in ("--patch", patch)))


# Each is a driver and the flags of `spvmend run`.
PLANS = {
    "lavapipe 26.2's own": (LAVAPIPE_26, ()),
    "lavapipe 22.3's own": (LAVAPIPE_22, ()),
    "NVIDIA's (`wrap-narrow-integers`), on lavapipe 26.2": (LAVAPIPE_26, only("wrap-narrow-integers")),
    "Three passes, on lavapipe 26.2": (LAVAPIPE_26, only(THREE_PATCHES)),
}
TURNS = 15


def on_driver(pack: Path, driver: Driver, flags: Sequence[object] | None) -> Samples:
    """A fresh process that hands each module over once, as a program does. Without flags, it runs bare."""
    mended = [] if flags is None else [SPVMEND, "run", *flags, "--"]
    return read_samples(run(*mended, PROGRAMS / "bench-modules", "driver", 1, pack, LAYER, env=driver.env))


def count_changed(pack: Path, driver: Driver, flags: Sequence[str]) -> int:
    log = SCRATCH / "log"
    log.unlink(missing_ok=True)
    on_driver(pack, driver, [*flags, "--log", log])
    events = map(json.loads, log.read_text().splitlines())
    return sum(event["event"] == "program" and bool(event["patches"]) for event in events)


def against_peers() -> None:
    modules = [module.code for module in corpus.llama_modules()]
    parsed = list(compress(modules, measure("optimizer", write_pack("llama.cpp", modules), 1).answers))
    pack = write_pack("parsed", parsed)

    runs: dict[object, list[Samples]] = defaultdict(list)
    for turn in range(TURNS):
        for driver, flags in [(LAVAPIPE_26, None), (LAVAPIPE_22, None), *PLANS.values()]:
            runs[driver, flags].append(on_driver(pack, driver, flags))
        for peer in ("walk", "optimizer") if turn % 3 == 0 else ():
            runs[peer].append(measure(peer, pack, 1))
    totals = {case: sum(least(samples).values) / 1e6 for case, samples in runs.items()}

    def rows() -> Iterator[Sequence[object]]:
        for name, (driver, flags) in PLANS.items():
            bare, added = totals[driver, None], totals[driver, flags] - totals[driver, None]
            ratio = f"{totals['optimizer'] / added:.0f}" if added > 0 else "too little to measure"
            yield name, count_changed(pack, driver, flags), f"{bare:.1f} ms", f"{added:.1f} ms", ratio

    print(
        f"{len(parsed):,} of llama.cpp's {len(modules):,} modules, {sum(map(len, parsed)) / 1e6:.1f} MB.",
        f"The optimizer takes {totals['optimizer']:.0f} ms, and a plain walk {totals['walk']:.1f} ms.\n",
    )
    print_table(["Plan", "Changed", "Bare", "Added by `spvmend run`", "Optimizer / added"], rows())


def write_rules() -> list[str]:
    """Thirty patches of one rule each. None finds its constant, so that the work of writing is left out."""
    USER_FOLDER.mkdir(parents=True, exist_ok=True)
    operations = [(name, "int") for name in INTEGER_OPERATIONS] + [(name, "float") for name in FLOAT_OPERATIONS]
    for number, (name, kind) in enumerate(operations):
        (USER_FOLDER / f"rule-{number}.rule").write_text(
            f"summary = Benchmark\nmatch = {name}(a: {kind}, 117)\nreplace = {name}(a, a)\n"
        )
    return [f"rule-{number}" for number in range(len(operations))]


def many_rules() -> None:
    made = write_rules()
    shipped = sorted((ROOT / "patches").glob("*.rule"))
    cases = {
        "1 rule, on `IAdd`": made[:1],
        f"{len(made)} rules, on the commonest arithmetic": made,
        f"All {len(shipped)} shipped rule files": [path.stem for path in shipped],
    }
    results = interleaved(packs()[0][1], *(("layer", 3, " ".join(names)) for names in cases.values()))
    one = sum(results[0].values)
    print_table(
        ["Rules on, over llama.cpp", "Changed", "Layer", "Against 1 rule"],
        (
            (name, sum(each.answers), f"{sum(each.values) / 1e6:.1f} ms", f"{sum(each.values) / one:.2f}×")
            for name, each in zip(cases, results, strict=True)
        ),
    )


def memory() -> None:
    def rows() -> Iterator[Sequence[object]]:
        for name, pack, sizes in packs():
            peaks = measure("heap", pack, 1, THREE_PATCHES).values
            ratios = [peak / size for peak, size in zip(peaks, sizes, strict=True)]
            yield name, f"{median(ratios):.1f}×", f"{max(ratios):.1f}×", f"{sizes[ratios.index(max(ratios))]:,} bytes"

    print_table(["Peak heap / module size", "Median", "Worst", "Size of the worst"], rows())
