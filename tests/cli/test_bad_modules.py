"""What `spvmend rewrite` does with files that are no modules, and with an OUT that is hard to write."""

import os
import resource
import struct

import numpy as np
import pytest
from harness import ROOT, assemble, compile_glsl, rewrite, scratch_file, spvmend, validate
from hosts import spirv_patches

SHADER = """#version 450
layout(binding = 0) buffer Data { int b[]; };
void main() { b[0] %= b[1]; }
"""
MEMORY_CAP = 2_000_000_000
SIZE_LIMIT = 256 << 20


@pytest.fixture
def module():
    return compile_glsl(SHADER)


def cap_memory_and_time():
    """CPU time, as a busy machine stretches the other kind."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def rewrite_capped(source, output, patches=("signed-mod",), **options):
    flags = [f"--patch={name}" for name in patches]
    return spvmend("rewrite", source, "-o", output, *flags, **({"preexec_fn": cap_memory_and_time} | options))


def assert_refused(source, cause, folder, **options):
    """Whether or not OUT exists."""
    (folder / "old.spv").write_bytes(b"precious")
    before = sorted(folder.iterdir())
    for output in (folder / "old.spv", folder / "new.spv"):
        done = rewrite_capped(source, output, check=False, **options)
        assert done.returncode == 1 and done.stdout == ""
        assert len(done.stderr.splitlines()) == 1 and cause in done.stderr
        assert str(source) in done.stderr or str(output) in done.stderr
    assert (folder / "old.spv").read_bytes() == b"precious" and sorted(folder.iterdir()) == before


DAMAGES = {
    "empty": (lambda code: b"", "it is empty"),
    "one-byte": (lambda code: code[:1], "not SPIR-V"),
    "header-cut": (lambda code: code[:12], "cut short"),
    "header-only": (lambda code: code[:20], "cut short"),
    "word-cut": (lambda code: code[:-1], "cut short"),
    "instruction-cut": (lambda code: code[:24], "cut short"),
    "function-cut": (lambda code: code[:-4], "cut short"),
    "byte-swapped": (lambda code: np.frombuffer(code, np.uint32).byteswap().tobytes(), "byte-swapped"),
    "text": (lambda code: SHADER.encode(), "not SPIR-V"),
    "bitcode": (lambda code: b"BC\xc0\xde" + code[4:], "not SPIR-V"),
    "zero-length": (lambda code: code[:28] + bytes(4) + code[28:], "length of 0"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_file_is_refused(damage, module, tmp_path):
    spoil, cause = DAMAGES[damage]
    (tmp_path / "in.spv").write_bytes(spoil(module))
    assert_refused(tmp_path / "in.spv", cause, tmp_path)


def test_module_cut_at_any_word_is_refused(module, tmp_path):
    taken = []
    for size in range(0, len(module), 4):
        (tmp_path / "in.spv").write_bytes(module[:size])
        done = rewrite_capped(tmp_path / "in.spv", tmp_path / "out.spv", check=False)
        taken += [size] * (done.returncode != 1)
    assert not taken and not (tmp_path / "out.spv").exists()


@pytest.mark.parametrize("size", [SIZE_LIMIT + 4, 1 << 36])
def test_file_past_the_limit_is_refused(size, module, tmp_path):
    (tmp_path / "in.spv").write_bytes(module)
    os.truncate(tmp_path / "in.spv", size)
    assert_refused(tmp_path / "in.spv", "limit of 256 MiB", tmp_path)


def test_endless_missing_and_folder_inputs_are_refused(tmp_path):
    assert_refused("/dev/zero", "limit of 256 MiB", tmp_path)
    assert_refused(tmp_path / "missing.spv", "No such file", tmp_path)
    assert_refused(tmp_path, "Is a directory", tmp_path)


def test_huge_id_bound_needs_no_memory(module, tmp_path):
    (tmp_path / "in.spv").write_bytes(module[:12] + struct.pack("<I", 0xFFFFFFFF) + module[16:])
    done = rewrite_capped(tmp_path / "in.spv", tmp_path / "out.spv", spirv_patches())
    assert "memory" not in done.stderr and (tmp_path / "out.spv").stat().st_size > len(module)


def test_full_disk_leaves_out_as_it_was(module, tmp_path):
    (tmp_path / "in.spv").write_bytes(module)
    assert_refused(
        tmp_path / "in.spv",
        "File too large",
        tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        restore_signals=False,  # so the write fails, and SIGXFSZ stays ignored
    )


@pytest.mark.parametrize("exists", [True, False])
def test_out_that_is_a_link_stays_one(exists, module, tmp_path):
    """/dev/stdout is such a link when the shell sends it to a file."""
    (tmp_path / "in.spv").write_bytes(module)
    (tmp_path / "link").symlink_to("target")
    if exists:
        (tmp_path / "target").write_bytes(b"old")
    rewrite_capped(tmp_path / "in.spv", tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "target").read_bytes() == rewrite(module, "signed-mod")


def test_out_may_be_a_pipe(module, tmp_path):
    (tmp_path / "in.spv").write_bytes(module)
    validate(rewrite_capped(tmp_path / "in.spv", "/proc/self/fd/1", text=False).stdout)


def test_a_patch_for_source_alone_leaves_the_same_bytes_and_says_so(tmp_path):
    module = assemble((ROOT / "probes/local-reload.spvasm").read_text())
    done = spvmend("rewrite", scratch_file(module), "-o", tmp_path / "out", "--patch", "constant-as-global")
    assert (tmp_path / "out").read_bytes() == module and "only for OpenCL C source" in done.stderr
