import os
import re
from pathlib import Path

from harness import BUILD, LAVAPIPE_22, LAVAPIPE_26, POCL_3, ROOT, spvmend


def test_holds_the_device_the_verdicts_and_the_smallest_failing_probe():
    text = spvmend("report", env=LAVAPIPE_22.env).stdout
    assert "| Driver version | Mesa 22.3" in text
    assert "| unpack-half.spvasm |" in text and "| fixed |" in text
    failing = re.findall(r"\| (\S+\.spvasm) \|.*\| fixed \|", text)
    smallest = min(failing, key=lambda name: (ROOT / "probes" / name).stat().st_size)
    assert f"### Smallest failing probe: {smallest}" in text and (ROOT / "probes" / smallest).read_text() in text
    assert "right: 1 2\nwrong: 1 0\n" in spvmend("report", "unpack-half", env=LAVAPIPE_22.env).stdout


def test_says_so_when_nothing_fails():
    assert "No probe failed" in spvmend("report", "unpack-half", env=LAVAPIPE_26.env).stdout


def test_holds_nothing_of_the_users_unless_asked(config_folder, tmp_path):
    (config_folder / "secret.cl").write_text("// input = 0\n// right = 1\nkernel void k(global int *w) { secret }\n")
    (config_folder / "a.db").write_text("[quirk secret]\nsummary = a|b <i> @all\noption = -Dsecret=\nprobe = secret\n")
    text = spvmend("report", "secret", env=POCL_3.env).stdout
    for private in ("secret", str(Path.home()), str(BUILD), f"on {os.uname().nodename}"):
        assert private not in text

    (tmp_path / "notes.md").write_text("```\nmine\n```\n")
    text = spvmend(
        "report", "secret", "--own-probes", "--host", "--include", tmp_path / "notes.md", env=POCL_3.env
    ).stdout
    assert "{ secret }" in text and ", on " in text and str(Path.home()) not in text
    assert r"| a\|b \<i\> \@all |" in text
    assert "````\n```\nmine\n```\n````\n" in text
