"""Builds parts of the project again with clang's sanitizers, in folders below the main build."""

import fcntl
import os
import shutil

from harness import BUILD, ROOT, need, not_quick, run

OPTIONS = {
    "ASAN_OPTIONS": "detect_stack_use_after_return=1:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
# The runtimes of clang 14 cannot start on kernels that randomise 32 bits of an address.
FIXED_ADDRESSES = ["setarch", "--addr-no-randomize"]


def build_sanitized(name, sanitizers, *targets, options=()):
    """Returns the build's folder."""
    not_quick()
    folder = BUILD / name
    folder.mkdir(exist_ok=True)
    flags = f"-O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize={sanitizers} -fno-sanitize-recover=all"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "build.ninja").exists():
            settings = ["-DCMAKE_BUILD_TYPE=None", "-DSPVMEND_TESTS=ON", *options]
            for language, compiler in (("C", "clang-14"), ("CXX", "clang++-14")):
                settings.append(f"-DCMAKE_{language}_COMPILER={need(shutil.which(compiler) or compiler)}")
                settings.append(f"-DCMAKE_{language}_FLAGS={flags}")
            run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *settings, timeout=None)
        run("ninja", "-C", folder, "-j", len(os.sched_getaffinity(0)), *targets, timeout=None)
    return folder


def build_for_fuzzing(*targets):
    return build_sanitized("fuzz", "address,undefined,fuzzer-no-link", *targets, options=["-DSPVMEND_FUZZ=ON"])
