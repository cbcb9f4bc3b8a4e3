"""Time and memory that the Vulkan layer takes for real modules."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from statistics import median

import corpus
from tools import ROOT, USER_FOLDER, interleaved, measure, print_table, write_pack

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


def against_peers() -> None:
    def rows() -> Iterator[Sequence[object]]:
        for name, pack, sizes in packs():
            layer, optimizer, walk = interleaved(
                pack, ("layer", 4, THREE_PATCHES), ("optimizer", 1, ""), ("walk", 4, "")
            )
            columns: list[Sequence[int]] = [sizes, layer.answers, layer.values, optimizer.values, walk.values]
            size, changed, ours, theirs, floor = (sum(compress(values, optimizer.answers)) for values in columns)
            yield (
                f"{name}: {sum(optimizer.answers):,} of {len(sizes):,}, {size / 1e6:.1f} MB",
                changed,
                *(f"{time / 1e6:,.1f} ms" for time in (ours, theirs, floor)),
                f"1/{theirs / ours:.0f}",
                f"{ours / floor:.1f}×",
            )

    heads = [
        "Modules that the optimizer parses",
        "Changed",
        "Layer",
        "Optimizer",
        "Walk",
        "Layer / optimizer",
        "Layer / walk",
    ]
    print_table(heads, rows())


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
    count = sum(line.startswith("match") for path in shipped for line in path.read_text().splitlines())
    cases = {
        "1 rule, on `IAdd`": made[:1],
        f"{len(made)} rules, on the commonest arithmetic": made,
        f"All {count} shipped rules": [path.stem for path in shipped],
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
