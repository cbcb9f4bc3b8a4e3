import os
import signal
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
# A shell starts a background job with SIGINT ignored, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Hides the user's settings, caches and drivers. A test names the driver that it wants."""
    home = tmp_path_factory.mktemp("home")
    (home / "no-drivers").mkdir()
    for name in os.environ:
        is_setting = name.startswith("SPVMEND_") and not name.startswith(("SPVMEND_TEST_", "SPVMEND_BUILD"))
        if is_setting or name.startswith(("XDG_", "OPENCL_", "OCL_", "VK_", "POCL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TMPDIR", str(home))
    monkeypatch.setenv("OCL_ICD_VENDORS", str(home / "no-drivers"))
    monkeypatch.setenv("VK_DRIVER_FILES", str(home / "no-drivers/none.json"))
    monkeypatch.setenv("POCL_CACHE_DIR", str(home / "pocl"))
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    monkeypatch.setattr(tempfile, "tempdir", str(home))


@pytest.fixture
def config_folder():
    """The user's own folder for drop-ins, rules, preludes and probes."""
    folder = Path.home() / ".config/spvmend"
    folder.mkdir(parents=True)
    return folder


def pytest_terminal_summary(terminalreporter):
    """Names the tests that were left out, under what they lack."""
    if os.environ.get("SPVMEND_TEST_QUICK"):
        return
    left_out = {}
    for report in terminalreporter.stats.get("skipped", []):
        left_out.setdefault(report.longrepr[2], set()).add(report.nodeid.split("[")[0])
    for reason, tests in sorted(left_out.items()):
        terminalreporter.write_line("\n  ".join([reason, *sorted(tests)]))
