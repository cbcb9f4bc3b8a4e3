"""Each patch does to its probes and their near misses what texts/ shows."""

import pytest
from texts import STEADY, TEXTS, UNCHANGED, WARNED, patch_names, text_of

# These see their own work, so a module that lost its marker in another tool gets no second helping.
KNOW_THEIR_WORK = {
    "bool-to-float-sign",
    "inline-vector3",
    "lower-int64",
    "null-undef",
    "split-switch-edges",
    "subgroup-barrier",
    "volatile-local",
}


@pytest.mark.parametrize("patch", patch_names())
def test_before_and_after(patch):
    path, text = TEXTS / f"{patch}.txt", text_of(patch)
    assert path.exists() and text == path.read_text(), "if this is meant, run tests/patches/renew"
    if "\n== " in text:
        assert "\n+" in text or "\n-" in text or WARNED in text, "the patch changes none of its inputs"
        assert f"Near miss, {UNCHANGED}" in text, f"give it a near miss in texts/{patch}.misses"
    if patch in KNOW_THEIR_WORK:
        assert STEADY in text and "Only its marker" not in text


def test_no_text_outlives_its_patch():
    assert {path.name.split(".")[0] for path in TEXTS.iterdir()} == set(patch_names())
