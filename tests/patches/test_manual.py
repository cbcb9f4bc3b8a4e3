"""The example in docs/writing-a-fix.md works as it stands."""

import json
import re

from harness import POCL_3, ROOT, compile_cl, disassemble, rewrite, spvmend


def test_the_example_fix(config_folder):
    page = (ROOT / "docs/writing-a-fix.md").read_text()
    for name, text in re.findall(r"`(m[\w.-]+)`[^\n]*:\n\n```\w*\n(.*?)```", page, re.DOTALL):
        (config_folder / name).write_text(text)
    assert len(list(config_folder.iterdir())) == 3
    assert spvmend("check", config_folder).stderr == ""
    rows = json.loads(spvmend("probe", "--json", "my-pocl-abs-diff", env=POCL_3.env).stdout)
    assert [(row["verdict"], row["state"]) for row in rows] == [("fixed", "on")]
    module = compile_cl((config_folder / "my-difference.cl").read_text())
    assert "s_max" in disassemble(rewrite(module, "my-abs-diff"))
