import json
import sys
from pathlib import Path

import pytest
from card import OPENCL, require_mended
from harness import SPVMEND, run, scratch_file, spvmend

HERE = Path(__file__).parent
TYPES = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
QUIRKS = ["nvidia-max-negation", "nvidia-abs-16", "nvidia-mul-hi-borrow", "nvidia-abs-sign"]
MENDED = [SPVMEND, "run", "--strict", "--"]
SOURCE = """__attribute__((vec_type_hint(int)))
kernel void k(global int *w) { w[0] = max(max(w[1], -w[0]), w[2]); }"""


def output_of(launcher, script, *arguments):
    return json.loads(run(*launcher, sys.executable, HERE / script, *arguments, env=OPENCL.env).stdout)


def test_probes():
    rows = json.loads(spvmend("probe", "--json", *QUIRKS, env=OPENCL.env).stdout)
    print(*(f"{row['quirk']}: {row['verdict']}" for row in rows), sep="\n")
    assert len(rows) == len(QUIRKS) and {row["verdict"] for row in rows} <= {"fixed", "not-affected"}


@pytest.mark.parametrize(
    "family, types",
    [
        ("operations", TYPES),
        ("constants", TYPES),
        ("spellings", [*TYPES, "char:4", "short:2", "int:2", "uint:2"]),
    ],
    ids=["operations", "constants", "spellings"],
)
def test_sweep(family, types):
    bare, mended = (output_of(launcher, "expressions.py", family, *types) for launcher in ([], MENDED))
    print(f"{mended['count']} expressions")
    require_mended(bare["wrong"], mended["wrong"])


def test_every_way_in_looks_as_it_does_bare():
    source = scratch_file(SOURCE)
    bare = output_of([], "ways_in.py", source)
    # A cache that was filled without spvmend, by a program that drops the NUL.
    saved = scratch_file(bare["source"]["binary"].rstrip("\0"))
    bare = output_of([], "ways_in.py", source, saved)
    mended = output_of([SPVMEND, "run", "--require", QUIRKS[0], "--"], "ways_in.py", source, saved)
    for way, seen in mended.items():
        assert seen["binary"].count("neg.s64") == 1, way
        assert seen == bare[way] | {"values": [13, 2, 6], "binary": seen["binary"]}, way


def test_bisect_finds_the_patch(tmp_path):
    check = f"""import client, numpy
device, values = client.Device(), numpy.array([-13, 2, 6], "i4")
device.launch(device.build({SOURCE!r}), "k", 1, values)
raise SystemExit(int(values[0] != 13))"""
    env = OPENCL.env | {"PYTHONPATH": HERE, "SPVMEND_DISABLE": "all"}
    if run(sys.executable, "-c", check, env=env, check=False).returncode == 0:
        pytest.skip("this card does not have the fault")
    spvmend("bisect", "-o", tmp_path / "found.db", "--", sys.executable, "-c", check, env=env)
    assert "ptx-keep-negation" in (tmp_path / "found.db").read_text()
