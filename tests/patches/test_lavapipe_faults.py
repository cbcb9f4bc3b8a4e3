"""Lavapipe's faults, at every width and vector size: wrong when bare, and right under spvmend."""

import numpy as np
import pytest
from harness import LAVAPIPE_22, LAVAPIPE_26, VULKAN_DRIVERS, compile_glsl, rewrite
from shader_sweep import SOURCES, Shader, sweep, with_srem
from shader_terms import FLOATS, SIGNED, ldexp_terms, remainder_terms, sign_terms, unpack_terms

SIGNED_MOD = ["--patch", "signed-mod"]


def sizes(types):
    """Each type as a scalar and as a vector, and each vector size at least once."""
    return [(dtype, lanes) for i, dtype in enumerate(types) for lanes in (1, 2 + i % 3)]


def for_sizes(make_terms, types, *arguments):
    return [term for dtype, lanes in sizes(types) for term in make_terms(dtype, lanes, *arguments)]


def shows_in_each_size(faults, name, types):
    """Whether the operand `name` has each size in some fault."""
    inputs = [fault.inputs[name] for fault in faults if name in fault.inputs]
    seen = {(values.dtype, len(values)) for values in inputs}
    return seen == {(np.dtype(dtype), lanes) for dtype, lanes in sizes(types)}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.sample
def test_unpack_half(source):
    bare, mended = sweep(LAVAPIPE_22, unpack_terms(), source)
    assert bare and all("unpackHalf2x16" in fault.glsl for fault in bare)
    assert not mended


def test_ldexp():
    bare, mended = sweep(LAVAPIPE_22, for_sizes(ldexp_terms, FLOATS), "uniform")
    assert shows_in_each_size(bare, "x", FLOATS)
    assert not mended


def test_sign():
    bare, mended = sweep(LAVAPIPE_26, for_sizes(sign_terms, SIGNED), "uniform")
    assert shows_in_each_size(bare, "a", SIGNED[:3])
    assert not mended


def test_smod():
    terms = [term for dtype, lanes in sizes(SIGNED) for term in remainder_terms(dtype, lanes)[:3]]
    bare, mended = sweep(LAVAPIPE_22, terms, "varying", SIGNED_MOD)
    assert shows_in_each_size(bare, "a", SIGNED)
    assert not mended


def test_smod_is_left_alone_by_default():
    terms = remainder_terms("i4", 1)
    bare, by_default = sweep(LAVAPIPE_22, terms, "uniform")
    assert bare and str(by_default) == str(bare)
    assert not sweep(LAVAPIPE_22, terms, "uniform", ["--enable", "lavapipe-signed-mod"])[1]


@pytest.mark.parametrize(
    "driver, source", [(LAVAPIPE_22, "specialization-op"), *((LAVAPIPE_26, each) for each in SOURCES[1:])], ids=str
)
@pytest.mark.parametrize("reference, edit", [(np.mod, bytes), (np.fmod, with_srem)], ids=["SMod", "SRem"])
@pytest.mark.sample
def test_forced_remainders_are_right(driver, source, reference, edit):
    shader = Shader(for_sizes(remainder_terms, SIGNED, reference), source)
    mended = rewrite(edit(shader.compile()), "signed-mod")
    assert with_srem(mended) == mended, "an OpSMod is left"
    assert not shader.faults(driver, mended)


@pytest.mark.parametrize("driver", VULKAN_DRIVERS, ids=str)
@pytest.mark.parametrize("source", ["varying", "constant", "specialization"])
@pytest.mark.sample("varying-lavapipe-26.2")
def test_forced_patches_keep_right_results_right(driver, source):
    terms = [*unpack_terms(), *ldexp_terms("f2", 2), *ldexp_terms("f4", 1), *ldexp_terms("f8", 1)]
    terms += [term for dtype in SIGNED for term in sign_terms(dtype, 1)[:2]]
    shader = Shader(terms, source)
    assert not shader.faults(driver, rewrite(shader.compile(), "split-unpack-half", "split-ldexp", "sign-by-shifts"))


@pytest.mark.parametrize(
    "patch, near_miss",
    [
        ("split-ldexp", "f = ldexp(f, 127) + ldexp(f, -128) + float(ldexp(double(f), 128)) + exp2(f)"),
        ("split-unpack-half", "f = unpackUnorm2x16(u).y; u = packHalf2x16(vec2(f))"),
        ("sign-by-shifts", "f = sign(f); i = abs(i)"),
        ("signed-mod", "u = u % (u + s % 3u); f = mod(f, 3.0); i = i / -3"),
    ],
)
def test_near_misses_stay(patch, near_miss):
    module = compile_glsl(f"""#version 450
        layout(constant_id = 0) const uint s = 7;
        layout(binding = 0) buffer Values {{ float f; uint u; int i; }};
        void main() {{ {near_miss}; }}""")
    assert rewrite(module, patch) == module
