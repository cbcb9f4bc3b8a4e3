"""Which kernels get the cures for PoCL's barriers, and which are only named. No driver is needed."""

import pytest
from harness import compile_cl, disassemble, rewrite, scratch_file, spvmend

SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"
LOOP = "for (int i = 0; i < n; i++) x = 3 * x + w[i];"
STORE = "if (id > 0) { w[id] = x; if (id == n) w[0] = 5; }"

PLAIN = {
    "no barrier": STORE,
    "a loop behind a bounds check": f"if (id < n) {{ {LOOP} w[id] = x; }}",
    "a loop after an early return": f"if (id >= n) return; {LOOP} w[id] = x;",
    "straight barriers": f"t[id] = x; {SYNC} x = t[0]; {SYNC} {STORE}",
    "a tiled product": f"for (int j = 0; j < n; j++) {{ t[id] = w[j]; {SYNC} {LOOP} {SYNC} }} w[id] = x;",
    "a reduction": f"for (int i = id; i < n; i += 64) x += w[i]; t[id] = x; {SYNC}"
    f"for (int g = get_local_size(0) / 2; g; g /= 2) {{ if (id < g) t[id] += t[id + g]; {SYNC} }} {STORE}",
    "a guard": f"if (id >= n) return; t[id] = x; {SYNC} if (id == 0) w[0] = t[1];",
    "a count from memory": f"for (int j = 0; j < w[0]; j++) {{ t[id] = j; {SYNC} x += t[0]; {SYNC} }} w[id] = x;",
    "a helper": "w[id] = swap(t, id, swap(t, id, x));",
    "a helper in a loop": "for (int j = 0; j < n; j++) x = swap(t, id, x); w[id] = x;",
    "a continue": f"for (int j = 0; j < n; j++) {{ if (w[j]) continue; x++; }} t[id] = x; {SYNC} w[id] = t[0];",
}
TANGLED = {
    "a barrier in a branch": f"if (n) {{ {SYNC} {STORE} }}",
    "a barrier in a switch": f"switch (n) {{ case 1: {SYNC} break; case 2: x++; }} w[id] = x;",
    "a barrier loop in a branch": f"if (n) for (int j = 0; j < n; j++) {{ {SYNC} x++; }} w[id] = x;",
    "a helper in a branch": "if (n) x = swap(t, id, x); w[id] = x;",
    "a return in a branch": f"if (id < 3) {{ if (id > n) return; w[id] = 1; }} {SYNC} w[id]++;",
    "a return after a helper": f"x = swap(t, id, x); if (id < 3) {{ if (id > n) return; x++; }} {SYNC} w[id] = x;",
    "a goto": f"if (id < 3) {{ if (id > n) goto end; w[id] = 1; }} {SYNC} w[id]++; end:;",
    "a second exit": f"for (int j = 0; j < n; j++) {{ {SYNC} if (w[0]) break; {SYNC} }} w[id] = x;",
    "an endless loop": f"if (x < 0) for (;;) w[0]++; {SYNC} w[id] = 1;",
    "a counter": f"int i = 0; while (w[i] != id) i++; {SYNC} w[id] = i;",
    "a counter by sums": f"int i = 0; do i = i + 1; while (w[i] != id); {SYNC} w[id] = i;",
}
# PoCL 7 puts barriers into the loops of any kernel, and 3.1 only where there is one already.
TANGLED_LOOPS = {
    "a return before a loop": f"if (n) {{ if (id > 4) return; w[id] = 1; }} {LOOP} w[id] = x;",
    "a loop in an uneven one": f"int j = 0; do {{ {LOOP} }} while (++j < id); w[id] = x;",
    "a loop in a branch": f"if (n) {{ {LOOP} {STORE} }}",
}
OPEN_LOOP = f"for (int g = 1; g < n; g *= 2) {{ {SYNC} if (id < g) t[id] += t[id + g]; }}"
UNEVEN_LOOP = f"for (int i = 0; i < n + id; i++) if (i < n) {{ {SYNC} x++; }} w[id] = x;"

REDUCE = "x = sub_group_reduce_add(x);"
ALL_SUBGROUPS = {
    "at the top": REDUCE,
    "in a uniform branch": f"if (n > get_group_id(0)) {REDUCE}",
    "in a uniform loop": "for (int i = get_sub_group_size() / 2; i; i /= 2) x += sub_group_broadcast(x, i);",
    "after a branch": f"if (get_sub_group_id() == 1) x++; {REDUCE}",
    "before a barrier": f"if (id < 3) {{ if (id > n) return; x++; }} {REDUCE} {SYNC}",
}
SOME_SUBGROUPS = {
    "by their number": f"if (get_sub_group_id() == 1) {REDUCE}",
    "by a work-item's": f"int warp = id / 8; if (warp == 0) {REDUCE}",
    "after a return": f"if (id >= 8) return; {REDUCE}",
    "in a helper": "if (id < 8) x = total(x);",
    "in a choice": "x = id < 8 ? sub_group_reduce_add(x) : 0;",
    "by a flag": f"int on = 0; if (id < 8) on = 1; if (on) {REDUCE}",
    "by a vote": f"if (sub_group_any(x)) {REDUCE}",
    "in an uneven loop": f"for (int i = get_sub_group_id(); i < n; i += 2) {REDUCE}",
}


def program(body):
    helpers = f"int swap(local int *t, int id, int x) {{ t[id] = x; {SYNC} x = t[id ^ 1]; {SYNC} return x; }}\n"
    if "total" in body:
        helpers += "int total(int x) { return sub_group_reduce_add(x); }\n"
    start = "local int t[64]; int id = get_local_id(0), x = w[id];"
    return f"{helpers}kernel void k(global int *w, int n) {{ {start}\n{body} }}\n"


def rewritten(code, patch):
    output = scratch_file(b"")
    path = scratch_file(code, ".cl" if isinstance(code, str) else ".spv")
    done = spvmend("rewrite", path, "--patch", patch, "-o", output, check=False)
    return output.read_bytes(), done.stderr


def as_module(source):
    return compile_cl(source, "-Xclang", "-cl-ext=+cl_khr_subgroups", std="CL2.0")


def gets_decoy(body):
    source = program(body)
    module = as_module(source)
    in_source = b"if (spvmend_decoy()) return;" in rewritten(source, "pick-cbs")[0]
    assert ("Volatile" in disassemble(rewrite(module, "pick-cbs"))) == in_source, "the routes disagree"
    return in_source


def resumes(source):
    return b"SPVMEND_START(1)" in rewritten(source, "one-barrier")[0]


def is_named(body, patch):
    source = program(body)
    in_source, in_module = ("no cure for kernel k" in rewritten(code, patch)[1] for code in (source, as_module(source)))
    assert in_source == in_module, "the routes disagree"
    return in_source


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_kernel_keeps_its_control_flow(name):
    assert not gets_decoy(PLAIN[name])
    assert not resumes(program(PLAIN[name]))


@pytest.mark.parametrize("name", ["a tiled product", "a count from memory"])
def test_the_branch_that_an_optimiser_puts_before_a_loop_does_not_count(name):
    module = compile_cl(program(PLAIN[name]), optimize="-O2")
    assert rewrite(module, "pick-cbs") == module


@pytest.mark.parametrize("name", TANGLED)
def test_a_tangled_kernel_gets_both_cures(name):
    assert gets_decoy(TANGLED[name])
    assert resumes(program(TANGLED[name]))


@pytest.mark.parametrize("name", TANGLED_LOOPS)
def test_a_uniform_loop_counts_as_a_barrier(name):
    assert gets_decoy(TANGLED_LOOPS[name])
    assert not resumes(program(TANGLED_LOOPS[name]))
    assert resumes(program(SYNC + TANGLED_LOOPS[name]))


def test_a_loop_that_ends_in_a_branch_is_a_risk_only_on_old_pocl():
    assert resumes(program(OPEN_LOOP))
    assert not gets_decoy(OPEN_LOOP)


def test_an_uneven_loop_is_named_as_cbs_would_harm_it():
    assert resumes(program(UNEVEN_LOOP))
    assert is_named(UNEVEN_LOOP, "pick-cbs")
    assert b"spvmend_decoy" not in rewritten(program(UNEVEN_LOOP), "pick-cbs")[0]


@pytest.mark.parametrize("name", ALL_SUBGROUPS)
def test_a_call_that_all_subgroups_make_is_not_named(name):
    assert not is_named(ALL_SUBGROUPS[name], "divergent-subgroup-call")


@pytest.mark.parametrize("name", SOME_SUBGROUPS)
def test_a_call_that_only_some_make_is_named_and_kept_from_cbs(name):
    assert is_named(SOME_SUBGROUPS[name], "divergent-subgroup-call")
    assert not gets_decoy(SOME_SUBGROUPS[name])


def test_only_the_tangled_kernel_of_two_is_changed():
    source = f"#define SYNC {SYNC}\n" + "".join(
        f"kernel void {name}(global int *w) {{ {test} SYNC w[1] = 2; }}\n"
        for name, test in [("plain", ""), ("tangled", "if (w[0])")]
    )
    for patch, mark in ("pick-cbs", b"spvmend_decoy"), ("one-barrier", b"SPVMEND_START(1)"):
        plain, tangled = rewritten(source, patch)[0].split(b"void plain")[1].split(b"void tangled")
        assert mark in tangled and mark not in plain


def test_a_side_of_an_if_that_is_not_taken_does_not_count():
    body = f"\n#ifdef CAREFUL\nif (n) {{ {SYNC} }}\n#endif\n{SYNC} w[id] = x;"
    assert not resumes(program(body))
    assert resumes("#define CAREFUL\n" + program(body))


@pytest.mark.parametrize(
    "body, reason",
    [
        (f"if (n) {SYNC} w[id] = __COUNTER__;", "__COUNTER__"),
        ("\n#define GLUE(a, b) a##b\nif (n) GLUE(bar, rier)(0); w[id] = 1;", "cannot be changed"),
        ("{" * 2000 + SYNC + "}" * 2000, "nested too deeply"),
    ],
    ids=["counter", "pasted", "deep"],
)
def test_what_cannot_be_mended_is_told(body, reason):
    text, message = rewritten(program(body), "one-barrier")
    assert reason in message and not text


@pytest.mark.parametrize("patch", ["pick-cbs", "one-barrier", "divergent-subgroup-call"])
def test_a_program_that_is_cut_short_anywhere_does_no_harm(patch):
    words = program(TANGLED["a barrier in a switch"] + TANGLED["a goto"] + SOME_SUBGROUPS["in a choice"]).split()
    source = "\n".join(" ".join(words[:end] + ["; } ) }"] * 4) for end in range(len(words)))
    assert spvmend("rewrite", scratch_file(source, ".cl"), "--patch", patch, check=False).returncode in (0, 1)


@pytest.mark.parametrize("count, stops", [("n", False), ("get_local_size(0)", False), ("w[0]", True), ("*w", True)])
@pytest.mark.parametrize("body", [SYNC, "x = swap(t, id, x);", f"{{ {SYNC} if (x) continue; x++; }}"])
def test_idle_lanes_are_stopped_only_where_they_could_count_differently(count, stops, body):
    source = program(f"int count = {count}; for (int i = 0; i < count; i++) {body}")
    assert (b"spvmend_is_idle" in rewritten(source, "stop-idle-lanes")[0]) == stops
