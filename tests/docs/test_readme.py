"""Every command in the README runs as written, in a fresh copy of the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import INTEL_CPU, IS_LONG, POCL_7, PREFIXES, ROOT, need, run

README = (ROOT / "README.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE))


DEMO, TESTS, INSTALL, *USES = blocks("sh").splitlines()
BARE, MENDED, VERIFY = re.findall(r"^\$ (.*)", blocks("console"), re.MULTILINE)


@pytest.fixture
def shell(tmp_path):
    """Runs a line in a checkout where the demo has been run, and spvmend installed."""
    env = POCL_7.env | {"PATH": f"{Path.home()}/.local/bin:{need(PREFIXES / 'openmm/bin')}:{os.environ['PATH']}"}
    env |= {} if IS_LONG else {"CMAKE_BUILD_TYPE": "None"}
    checkout = tmp_path / "spvmend"
    shutil.copytree(
        ROOT,
        checkout,
        ignore=lambda folder, names: [n for n in names if Path(folder) == ROOT and n.startswith(("build", "."))],
    )

    def shell(line, **options):
        return run("bash", "-c", line, cwd=checkout, env=env, timeout=3000, **options)

    assert re.search(r"0\.012\d+: WRONG\n.*0\.000100: right\n", shell(DEMO).stdout, re.DOTALL)
    shell(INSTALL)
    return shell


def test_the_first_example(shell):
    assert TESTS.startswith("tests/run "), "the command that is running this test"
    bare, mended = shell(BARE, check=False), shell(MENDED)
    assert float(bare.stdout.split()[-1]) > 0.1 and float(mended.stdout.split()[-1]) < 1e-6
    assert "pocl-local-reload (reproduced) set" in mended.stderr


@pytest.mark.long
def test_the_other_commands(shell):
    for line in USES:
        done = shell(line, check=False)
        # A hunt that finds something exits 1.
        assert done.returncode == 0 or (done.returncode == 1 and " hunt " in line), done.stderr
    assert "volatile-local" in shell("cat fix.db").stdout

    against = f"verify --against {need(INTEL_CPU.manifest)}"
    assert re.search(r"^VkFFT_main +driver-fault", shell(VERIFY.replace("verify", against), check=False).stderr, re.M)
