"""Makes PTX, and sends it through `spvmend rewrite`."""

import re

from harness import ROOT, produce, scratch_file, spvmend

PATCHES = sorted(path.stem for path in ROOT.glob("patches/*.ptxrule"))
HEAD = ".version 7.0\n.target sm_52\n.address_size 64\n"
REGISTERS = ".reg .pred p, q;\n.reg .b16 h<8>;\n.reg .b32 r<8>;\n.reg .b64 w<8>;\n"
MAX_OF_NEGATION = """int larger(int a, int b) { return a > b ? a : b; }
kernel void k(global int *w) { w[0] = larger(larger(w[1], -w[0]), w[2]); }
"""


def compile_ptx(source, *flags):
    command = ["clang-22", "--target=nvptx64-nvidia-nvcl", "-cl-std=CL1.2", "-S", "-O2", *flags]
    return produce(*command, source=source, suffix=".cl").decode()


def kernel(body):
    return f"{HEAD}.entry k(.param .u64 k_param)\n{{\n{REGISTERS}{body}\nret;\n}}\n"


def try_rewrite(code, *patches):
    output = scratch_file(b"")
    done = spvmend("rewrite", scratch_file(code, ".ptx"), "-o", output, "--patch", ",".join(patches), check=False)
    return done, output.read_bytes().decode()


def rewrite_ptx(code, *patches):
    """A second rewrite must change nothing."""
    done, mended = try_rewrite(code, *patches)
    assert done.returncode == 0, done.stderr
    assert mended == code or try_rewrite(mended, *patches)[1] == mended
    return mended


def without_marker(code):
    return re.sub(r"// spvmend: .*\n", "", code)
