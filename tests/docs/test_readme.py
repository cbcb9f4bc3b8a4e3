"""Every command in the README runs as written, in a fresh copy of the checkout."""

import os
import re
import shutil
from pathlib import Path

from harness import POCL_7, PREFIXES, ROOT, need, run

README = (ROOT / "README.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE))


def test_commands(tmp_path):
    checkout = tmp_path / "spvmend"
    shutil.copytree(
        ROOT,
        checkout,
        ignore=lambda folder, names: [n for n in names if Path(folder) == ROOT and n.startswith(("build", "."))],
    )
    env = POCL_7.env | {"PATH": f"{Path.home()}/.local/bin:{need(PREFIXES / 'openmm/bin')}:{os.environ['PATH']}"}

    def shell(line, **options):
        return run("bash", "-c", line, cwd=checkout, env=env, timeout=3000, **options)

    lines = blocks("sh").splitlines()
    assert lines[1].startswith("tests/run "), "the command that is running this test"
    assert re.search(r"0\.012\d+: WRONG\n.*0\.000100: right\n", shell(lines[0]).stdout, re.DOTALL)
    for line in lines[2:]:
        shell(line)
    assert "volatile-local" in (checkout / "fix.db").read_text()

    bare, mended = (shell(line, check=False) for line in re.findall(r"^\$ (.*)", blocks("console"), re.MULTILINE))
    assert float(bare.stdout.split()[-1]) > 0.1 and float(mended.stdout.split()[-1]) < 1e-6
    assert "pocl-local-reload (reproduced) mended" in mended.stderr
