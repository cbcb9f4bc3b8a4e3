"""What the specification leaves open, and the program's own faults, are never the driver's."""

import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, RUSTICL, compile_cl, scratch_file
from verifying import BLAME, HERE, program, verify

FREEDOMS = HERE / "freedoms.cl"
ROUNDING = """
values = [0.1 + i / 321 for i in range(256)]
launch(code, "approximate", 256, 64, floats(values))
launch(code, "chaotic", 256, 64, floats(values))
launch(code, "chaotic_sine", 64, 64, floats(values))
launch(code, "chaotic_double", 256, 64, floats(values, "d"))
launch(code, "fixed_point", 256, 64, floats(values), ints([0] * 512))
"""
ORDER_AND_PADDING = """
launch(code, "float_sum", 4096, 64, floats(0.1 + i / 7 for i in range(4096)), ints([0]))
launch(code, "append", 1024, 64, ints([0] * 2048), ints([0]))
launch(code, "chain", 1024, 64, ints([0] * 1024), ints([0] * 4))
launch(code, "padded", 64, 64, ints([-1] * 12 * 64), ints([-1] * 4 * 64))
launch(code, "by_group", 4200, [], ints([0] * 4200))
"""
OWN_FAULTS = """
launch(code, "race", 128, 64, ints(range(128)), 256)
launch(code, "beyond", 64, 64, ints([0] * 64), ints(range(1, 1025)).part(0, 256))
launch(code, "uninitialised", 64, 64, ints(range(64)))
launch(code, "harmless_race", 64, 64, ints([0]))
"""
OWN_VERDICTS = {"race": "data race", "beyond": "Invalid read", "uninitialised": "Uninitialized"}


def check_freedoms(done):
    assert {kernel for kernel, verdict in done.verdicts.items() if verdict in BLAME} <= set(OWN_VERDICTS), done.stderr
    assert "skipped" not in done.verdicts.values(), done.stderr
    assert not (done.folder / "fix.db").exists()


@pytest.mark.parametrize(
    ("driver", "reference"),
    [(POCL_7, INTEL_CPU)]
    + [pytest.param(*pair, marks=pytest.mark.long) for pair in [(INTEL_CPU, POCL_7), (POCL_3, INTEL_CPU)]],
    ids=str,
)
def test_source(tmp_path, driver, reference):
    command = program(f"code = build(open({str(FREEDOMS)!r}).read())" + ROUNDING + ORDER_AND_PADDING + OWN_FAULTS)
    done = verify(tmp_path, command, on=driver, references=[reference])
    check_freedoms(done)
    verdicts = done.verdicts
    assert verdicts["approximate"] == verdicts["chaotic_sine"] == verdicts["chaotic_double"] == "precision"
    assert verdicts["append"] == verdicts["padded"] == verdicts["harmless_race"] == "agrees"
    # A launch that agrees by chance is not examined.
    for kernel, finding in OWN_VERDICTS.items():
        assert verdicts[kernel] == "agrees" or finding in done.rows[kernel]["reason"], done.stderr
    assert verdicts["beyond"] == "program-fault" and done.status == 1


@pytest.mark.long
@pytest.mark.parametrize("options", ["-cl-fast-relaxed-math", "-cl-mad-enable -Werror -cl-std=CL1.1"])
def test_relaxed_arithmetic(tmp_path, options):
    check_freedoms(verify(tmp_path, program(f"code = build(open({str(FREEDOMS)!r}).read(), {options!r})" + ROUNDING)))


@pytest.mark.long
@pytest.mark.parametrize("producer", ["clang", "translator"])
def test_spirv(tmp_path, producer):
    module = scratch_file(compile_cl(FREEDOMS.read_text(), producer=producer))
    command = program(f"code = build(open({str(module)!r}, 'rb').read())" + ROUNDING + ORDER_AND_PADDING)
    done = verify(tmp_path, command)
    assert not BLAME & set(done.verdicts.values()), done.stderr
    assert done.verdicts["chaotic_sine"] == done.verdicts["chaotic_double"] == "precision"


@pytest.mark.long
def test_a_device_without_doubles(tmp_path):
    source = "kernel void k(global float *w) { w += get_global_id(0); for (int i = 0; i < 50; i++) *w = tan(*w); }"
    command = program(f"launch(build({source!r}), 'k', 256, 32, floats(0.1 + i / 321 for i in range(256)))")
    done = verify(tmp_path, command, on=RUSTICL)
    assert done.verdicts["k"] in ("precision", "skipped"), done.stderr


@pytest.mark.long
def test_the_size_of_a_sub_group_is_the_drivers_choice(tmp_path):
    source = "kernel void k(global int *w) { w[get_global_id(0)] = sub_group_reduce_add(w[get_global_id(0)]); }"
    done = verify(tmp_path, program(f"launch(build({source!r}, '-cl-std=CL3.0'), 'k', 64, 64, ints(range(64)))"))
    assert done.verdicts["k"] in ("precision", "agrees") and done.status == 0, done.stderr


@pytest.mark.long
@pytest.mark.parametrize(("driver", "reference"), [(POCL_7, INTEL_CPU), (INTEL_CPU, POCL_7)], ids=str)
def test_variables_at_program_scope_are_not_saved(tmp_path, driver, reference):
    source = "global int calls;\nkernel void k(global int *w) { *w = ++calls; }"
    command = program(f"launch(build({source!r}, '-cl-std=CL3.0'), 'k', 1, 1, ints([0]), times=4)")
    done = verify(tmp_path, command, on=driver, references=[reference])
    assert done.verdicts == {"k": "skipped"} and "program scope" in done.rows["k"]["reason"], done.stderr
