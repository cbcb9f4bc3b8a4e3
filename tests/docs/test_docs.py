"""The manual says what the product does."""

import re
import sys

import pytest
from harness import BUILD, ROOT, SPVMEND, run, spvmend

DOCS = ROOT / "docs"


def manual(name):
    done = run("man", "--warnings", "--local-file", DOCS / name, env={"MANWIDTH": 2000, "LC_ALL": "C"})
    assert done.stderr == ""
    return done.stdout


def options_of(command):
    return set(re.findall(r"^  (?:-., )?(--[a-z-]+)", spvmend(command, "--help").stdout, re.MULTILINE))


def test_the_quirks_page_is_current(tmp_path):
    run(sys.executable, DOCS / "list_quirks.py", SPVMEND, tmp_path / "quirks.md")
    assert (tmp_path / "quirks.md").read_text() == (DOCS / "quirks.md").read_text(), "run docs/list_quirks.py"


def test_the_manual_has_every_command_option_and_variable():
    text = "".join(manual(page.name) for page in DOCS.glob("*.1"))
    commands = re.findall(r"^  ([a-z]+) ", spvmend("--help").stdout, re.MULTILINE)
    assert len(commands) > 10
    variables = re.findall(r'"(SPVMEND_[A-Z_]+)"', (ROOT / "engine/core/settings.c").read_text())
    words = {f"spvmend {command}" for command in commands}.union(variables, *map(options_of, commands))
    assert {word for word in words if word not in text} == {"SPVMEND_JOURNAL"}


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *DOCS.glob("*.md")]
    links = {page.parent / link for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())}
    assert [link for link in links if not link.exists()] == []
    assert set(DOCS.glob("*.md")) <= links


def complete_in_bash(line):
    script = 'source "$1"; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _spvmend; '
    return [
        "bash",
        "-c",
        script + 'printf "%s\\n" "${COMPREPLY[@]}"',
        "bash",
        ROOT / "cli/completion/spvmend.bash",
        line,
    ]


def complete_in_fish(line):
    return ["fish", "-c", "source $argv[1]; complete -C $argv[2]", ROOT / "cli/completion/spvmend.fish", line]


def complete_in_zsh(line):
    # compadd works only inside the line editor, so a stand-in prints what it would offer.
    script = "compadd() { print -l -- ${(M)@:#$PREFIX*} }; words=(${=2}); CURRENT=$#words; PREFIX=$words[-1]; source $1"
    return ["zsh", "-fc", script, "zsh", ROOT / "cli/completion/_spvmend", line]


@pytest.mark.parametrize("shell", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("spvmend doc", "doctor"),
        ("spvmend bisect --outp", "--output"),
        ("spvmend run --patch volatile-l", "volatile-local"),
        ("spvmend run --disable pocl-local", "pocl-local-reload"),
        ("spvmend run --require pocl-local", "pocl-local-reload"),
    ],
)
def test_completion(shell, line, word):
    offered = run(*shell(line), env={"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin"}).stdout
    assert [offer.split("\t")[0] for offer in offered.splitlines() if offer] == [word]
