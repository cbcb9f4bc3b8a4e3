"""The libraries that run inside other programs cannot end them, print for them, or pull in a runtime."""

import re

from harness import LIB, run

FORBIDDEN = {"exit", "_exit", "abort", "__assert_fail", "raise", "kill", "signal", "sigaction"}
FORBIDDEN |= {"stdout", "printf", "__printf_chk", "puts", "putchar", "getenv", "setenv", "putenv", "setlocale"}


def test_entrances_need_only_libc_and_none_of_its_process_wide_functions():
    libraries = sorted(LIB.glob("*.so"))
    assert len(libraries) >= 4
    for library in libraries:
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", library).stdout)
        assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"], library
        imports = set(re.findall(r" U (\w+)", run("nm", "--dynamic", "--undefined-only", library).stdout))
        assert imports and not imports & FORBIDDEN, library
