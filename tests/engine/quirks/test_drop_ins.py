"""Drop-ins as people type them work, or get a warning that names the cause. None is an error."""

import pytest
from fake_devices import plan_for
from harness import spvmend

FIX = "[quirk mine]\npatch = mad-sat\n"


def warnings(*command):
    return spvmend(*command).stderr.splitlines()


@pytest.mark.parametrize(
    "value", ["*Xeon*  # my cpu", '"*Xeon*"', "'*Xeon*' ; mine", "\u201c*Xeon*\u201d", '"other" | "*Xeon*" # both']
)
def test_quotes_and_comments_around_a_pattern(config_folder, value):
    (config_folder / "a.db").write_text(f"{FIX}platform = {value}\n")
    assert "mine" in plan_for(platform="An Xeon, 2 GHz")[2]
    assert "mine" not in plan_for(platform="An Epyc # my cpu")[2]
    assert "a.db:1: warning: write 'platform = *Xeon*'" in warnings("check", config_folder)[-1]


@pytest.mark.parametrize(("pattern", "is_doubted"), [("Card #2", True), ("Card \\#2", False)])
def test_a_name_with_a_hash_still_matches(config_folder, pattern, is_doubted):
    (config_folder / "a.db").write_text(f"{FIX}platform = {pattern}\n")
    assert "mine" in plan_for(platform="Card #2")[2]
    assert bool(warnings("check", config_folder)) == is_doubted


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.db", "[quirk no]\ndisables = pocl-abs-dif\n", "a.db:1: warning: 'no' disables 'pocl-abs-dif', but there"),
        ("a.db", FIX + FIX.replace("mine", "Mine"), "a.db:3: warning: the id 'Mine' is used twice in this file"),
        ("mine.db.txt", FIX, "mine.db.txt:1: warning: a folder's databases are read only if their names end in .db"),
    ],
)
def test_an_entry_that_counts_for_nothing(config_folder, name, text, message):
    (config_folder / name).write_text(text)
    for command in (["check", config_folder], ["check", config_folder / name], ["list"], ["run", "true"]):
        assert sum(message in line for line in warnings(*command)) == 1, command


def test_a_database_under_another_ending_is_known_by_its_entries(config_folder):
    (config_folder / "mine.conf").write_text(FIX)
    assert "mine.conf:1: warning" in warnings("check", config_folder)[0]


def test_what_is_meant_gets_no_warning(config_folder):
    (config_folder / "a.db").write_text(f"{FIX}[quirk no]\ndisables = mine later pocl-abs-diff\n")
    (config_folder / "b.db").write_text(f"{FIX}[quirk later]\ndefault = off\n")
    for name in ("a.db~", "a.db.bak", "c.db.disabled", ".a.db.swp"):
        (config_folder / name).write_text(FIX)
    (config_folder / "notes.txt").write_text("Nothing but notes.\n")
    assert warnings("check", config_folder) == warnings("list") == []
