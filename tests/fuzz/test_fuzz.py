"""libFuzzer under AddressSanitizer and UBSan: a short seeded pass, or SPVMEND_TEST_FUZZ_MINUTES for each target."""

import os
import re
import resource

import pytest
from harness import ROOT, run
from sanitized import FIXED_ADDRESSES, OPTIONS, build_for_fuzzing
from seeds import files, module_seeds, text_seeds

MINUTES = float(os.environ.get("SPVMEND_TEST_FUZZ_MINUTES", 0))
SHORT_RUNS = {"database": 20000, "module": 2000, "probes": 3000, "ptx": 5000, "rules": 2000, "source": 2000}
FUZZ = ROOT / "tests/fuzz"


def write_folder(folder, contents):
    folder.mkdir()
    for number, content in enumerate(dict.fromkeys(contents)):
        (folder / str(number)).write_bytes(content)
    return folder


def dictionary(target):
    """The words that the target's own parser looks for."""
    sources = {
        "database": ["engine/quirks/*.c"],
        "probes": ["cli/probe_file/*.c", "engine/quirks/device.c"],
        "ptx": ["engine/ptx/*.c", "engine/mend/ptx.c"],
        "rules": ["engine/rules/*.c"],
        "source": ["engine/source/*.c", "engine/mend/prelude.c"],
    }.get(target, [])
    words = {word for path in files(*sources) for word in re.findall(r'"([\w.@#<>=|&*-]{2,24})"', path.read_text())}
    return "".join(f'"{word}"\n' for word in sorted(words | {" = "}))


@pytest.mark.parametrize("target", SHORT_RUNS)
def test_fuzzing_finds_nothing(target, tmp_path):
    build = build_for_fuzzing(f"fuzz-{target}")
    modules = write_folder(tmp_path / "modules", module_seeds() if target in ("module", "rules") else [])
    seeds = modules if target == "module" else write_folder(tmp_path / "seeds", text_seeds(target))
    found = write_folder(tmp_path / "found", [path.read_bytes() for path in FUZZ.glob(f"found/{target}-*")])
    (tmp_path / "words").write_text(dictionary(target))

    # A long run keeps what it learns for the next one.
    corpus = (build if MINUTES else tmp_path) / f"corpus-{target}"
    corpus.mkdir(exist_ok=True)
    flags = [f"-max_total_time={MINUTES * 60:.0f}"] if MINUTES else ["-seed=1", f"-runs={SHORT_RUNS[target]}"]
    flags += [f"-max_len={32768 if target == 'module' else 6000}", "-timeout=60", "-malloc_limit_mb=256"]
    flags += [f"-dict={tmp_path}/words", f"-artifact_prefix={build}/{target}-", "-print_final_stats=1"]
    env = OPTIONS | {"FUZZ_MODULES": modules / "*", "FUZZ_RULES": ROOT / "patches/*.rule"}
    env["FUZZ_PTX_RULES"] = ROOT / "patches/*.ptxrule"

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [*FIXED_ADDRESSES, build / f"tests/fuzz-{target}", *flags, corpus, seeds, found]
    done = run(*command, env=env, check=False, timeout=None, errors="replace")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    (build / f"{target}.log").write_text(done.stderr)
    executions = int(re.findall(r"number_of_executed_units: (\d+)|$", done.stderr)[0] or 0)
    print(f"{target}: {executions} inputs in {sum(after[:2]) - sum(before[:2]):.0f} s of CPU")
    assert done.returncode == 0, done.stderr[-6000:]
    assert executions >= SHORT_RUNS[target]
