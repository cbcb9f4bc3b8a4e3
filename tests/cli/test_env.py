"""`spvmend env`: each format, run by the real shell or module command, gives what `spvmend run` gives."""

import numpy as np
import pytest
from harness import LIB, SPVMEND, need, run, scratch_file, spvmend
from reaching import RIGHT_ORDER, driver_env, moved_to, reload_module, run_logged

VARIABLES = ["OPENCL_LAYERS", "XDG_DATA_DIRS", "VK_IMPLICIT_LAYER_PATH", "LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT"]
VARIABLES += ["CHIP_JIT_FLAGS_OVERRIDE", "CHIP_JIT_FLAGS"]
USERS_OWN = {
    "OPENCL_LAYERS": "/my layers/*.so",
    "XDG_DATA_DIRS": "/a:/b",
    "VK_IMPLICIT_LAYER_PATH": "/c",
    "LD_LIBRARY_PATH": "/d",
    "LD_PRELOAD": "libm.so.6",
    "CHIP_JIT_FLAGS": "-DA=1 -DB",
    "CHIP_JIT_FLAGS_OVERRIDE": "-cl-std=CL3.0",
}
SHELLS = {
    "sh": ["sh", "-euc", 'eval "$(cat "$SCRIPT")"; env -0'],
    "csh": ["tcsh", "-fec", 'source "$SCRIPT"; env -0'],
    "csh eval": ["tcsh", "-fec", 'eval "`cat $SCRIPT`"; env -0'],
    "modulefile": ["bash", "-ec", '. /usr/share/modules/init/bash; module load "$SCRIPT"; env -0'],
}


def variables_of(done):
    everything = dict(line.split("=", 1) for line in done.stdout.split("\0") if line)
    return {name: everything.get(name) for name in VARIABLES}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """spvmend, in a folder whose name is code in every shell."""
    return moved_to(tmp_path_factory.mktemp("env") / 'it\'s "$HOME" `false` [exit] {a,b} !! \\n * é')


@pytest.mark.parametrize("env", [{}, USERS_OWN], ids=["unset", "set"])
@pytest.mark.parametrize("shell", SHELLS)
def test_same_variables_as_run(shell, env, awkward):
    need({"csh": "/usr/bin/tcsh", "mod": "/usr/share/modules/init/bash"}.get(shell[:3], "/bin/sh"))
    # The script is made in another environment than it runs in.
    script = run(awkward, "env", "--format", shell.split()[0], "--audit", env={"OPENCL_LAYERS": "/stale"}).stdout
    done = run(*SHELLS[shell], env=env | {"SCRIPT": scratch_file(script)})
    assert variables_of(done) == variables_of(run(awkward, "run", "--audit", "--", "env", "-0", env=env))
    assert variables_of(done)["LD_AUDIT"] == f"{awkward.parent.parent}/lib/spvmend/libspvmend-audit.so"


def test_a_job_script_that_says_it_twice_is_mended():
    script = 'eval "$("$0" env --audit)"; eval "$("$0" env --audit)"; exec "$@"'
    program = [LIB / "spvmend-opencl", "run", "--items", 8, scratch_file(reload_module())]
    data = np.arange(8, dtype=np.int32).tobytes()
    done = run_logged("sh", "-c", script, SPVMEND, *program, env=driver_env(), input=data)
    assert np.frombuffer(done.stdout, np.int32).tolist() == RIGHT_ORDER
    assert (len(done.events("program")), done.stderr) == (1, "")


def test_run_inside_run_changes_nothing_and_keeps_empty_items(awkward):
    once = [awkward, "run", "--audit", "--"]
    env = USERS_OWN | {"LD_LIBRARY_PATH": ":/d:"}
    variables = variables_of(run(*once, "env", "-0", env=env))
    assert variables_of(run(*once, *once, "env", "-0", env=env)) == variables
    assert variables["LD_LIBRARY_PATH"].endswith("/lib/spvmend::/d:")


@pytest.mark.parametrize("folder, cause", [("a:b", "split paths at ':'"), ("a; b", "a space and a ';'")])
def test_a_path_that_no_loader_can_take(folder, cause, tmp_path):
    done = run(moved_to(tmp_path / folder), "env", "--preload", check=False)
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


@pytest.mark.parametrize("words, cause", [(["--format", "fish"], "unknown format 'fish'"), (["ls"], "argument 'ls'")])
def test_bad_usage(words, cause):
    done = spvmend("env", *words, check=False)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
