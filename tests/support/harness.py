"""Runs spvmend, real drivers and the SPIR-V producers, for all tests."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import drivers
import numpy as np
import pytest
from drivers import PREFIXES

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPVMEND_BUILD", ROOT / "build")).resolve()
SPVMEND = BUILD / "bin/spvmend"
LIB = BUILD / "lib/spvmend"
TEST_PROGRAMS = BUILD / "tests"
CODE_REFUSED = 3
# Otherwise the tests that build spvmend again do not optimise it, to save time.
IS_LONG = bool(os.environ.get("SPVMEND_TEST_LONG"))


def need(path):
    """Returns an installed file's path. Without it a test is left out, but in CI it fails."""
    if not Path(path).exists():
        (pytest.fail if os.environ.get("SPVMEND_TEST_STRICT") else pytest.skip)(f"{path} is not installed")
    return Path(path)


def not_quick():
    """For a test that starts a driver or builds spvmend again."""
    if os.environ.get("SPVMEND_TEST_QUICK"):
        pytest.skip("it needs a driver or a second build")


class Driver(drivers.Driver):
    """A test that uses one needs it installed."""

    @property
    def env(self):
        not_quick()
        need(self.manifest)
        return super().env


POCL_3, RUSTICL, POCL_7, INTEL_CPU, LAVAPIPE_22, LAVAPIPE_26 = (Driver(**vars(each)) for each in drivers.DRIVERS)
OPENCL_DRIVERS = [POCL_3, RUSTICL, POCL_7, INTEL_CPU]
VULKAN_DRIVERS = [LAVAPIPE_22, LAVAPIPE_26]
DRIVERS = OPENCL_DRIVERS + VULKAN_DRIVERS
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}


def run(*command, env=None, check=True, input=None, text=True, timeout=600, **options):
    """Runs a command with `env` added to the test's environment, in which no driver can be seen."""
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        input=input,
        stdin=subprocess.DEVNULL if input is None else None,
        capture_output=True,
        text=text,
        timeout=timeout,
        **options,
    )
    assert not check or done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout[-2000:]}\n{done.stderr}"
    return done


def spvmend(*arguments, **options):
    return run(SPVMEND, *arguments, **options)


def scratch_file(content, suffix=""):
    with tempfile.NamedTemporaryFile(suffix=suffix, delete=False) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return Path(file.name)


def read_log(path, event=None):
    events = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    return [each for each in events if event in (None, each["event"])]


@dataclass
class Outcome:
    status: int
    values: np.ndarray
    stderr: str
    events: list

    @property
    def patches(self):
        """The patches that changed SPIR-V, or whose preludes were switched on."""
        return {name for each in self.events if each["event"] in ("program", "build") for name in each["patches"]}

    @property
    def quirks(self):
        return {name for each in self.events if each["event"] in ("program", "build") for name in each["quirks"]}


def run_kernel(driver, code, buffer, *, mended=None, items=1, groups=1, options="", without="", env=None, check=True):
    """Runs kernel `k`, or a shader, on a numpy array: bare, or under `spvmend run` with the flags `mended`.

    With `check`, the run must succeed, and spvmend must have had nothing to warn of.
    """
    command = [LIB / f"spvmend-{driver.api}", "run", "--items", items, "--groups", groups]
    command += [f"--options={options}", f"--without={without}", scratch_file(code)]
    log = scratch_file("")
    if mended is not None:
        command = [SPVMEND, "run", "--log", log, *mended, "--", *command]
    done = run(*command, env=driver.env | (env or {}), check=False, input=buffer.tobytes(), text=False)
    values = np.frombuffer(done.stdout, buffer.dtype)
    outcome = Outcome(done.returncode, values, done.stderr.decode(errors="replace"), read_log(log))
    if check:
        assert outcome.status == 0, outcome.stderr
        assert not read_log(log, "warning"), outcome.stderr
    return outcome


def produce(*command, source, suffix):
    output = scratch_file(b"", ".out")
    run(*command, scratch_file(source, suffix), "-o", output)
    return output.read_bytes()


def compile_cl(source, *flags, producer="clang", optimize="-O0", std="CL1.2"):
    """OpenCL C to SPIR-V, by LLVM's own back end ("clang") or by the Khronos translator ("translator")."""
    flags = [f"-cl-std={std}", optimize, *flags, "-c"]
    if producer == "clang":
        return produce("clang-22", "--target=spirv64", *flags, source=source, suffix=".cl")
    bitcode = produce(
        "clang-15",
        "--target=spir64",
        "-emit-llvm",
        "-Xclang",
        "-no-opaque-pointers",
        *flags,
        source=source,
        suffix=".cl",
    )
    return produce("llvm-spirv-15", "--spirv-ext=+all", "--spirv-max-version=1.3", source=bitcode, suffix=".bc")


def compile_glsl(source, *flags, stage="comp", target="vulkan1.1"):
    return produce("glslangValidator", "-V", "--target-env", target, *flags, source=source, suffix=f".{stage}")


def assemble(text, target="spv1.3"):
    return produce("spirv-as", "--target-env", target, source=text, suffix=".spvasm")


def current_tool(name):
    return need(PREFIXES / "tools/bin" / name)


def disassemble(module):
    return run("spirv-dis", "--no-header", scratch_file(module)).stdout


def validate(module, *flags):
    """By the current spirv-val. Outside CI, Debian's will do."""
    has_current = os.environ.get("SPVMEND_TEST_STRICT") or (PREFIXES / "tools/bin/spirv-val").exists()
    run(current_tool("spirv-val") if has_current else "spirv-val", *flags, scratch_file(module))


def rewrite(module, *patches, valid=True, env=None):
    """The module after `spvmend rewrite`. It must pass spirv-val, and a second rewrite must change nothing."""

    def once(code):
        flags = [word for patch in patches for word in ("--patch", patch)]
        output = scratch_file(b"")
        spvmend("rewrite", scratch_file(code), "-o", output, *flags, env=env)
        return output.read_bytes()

    mended = once(module)
    if valid:
        validate(mended)
    assert once(mended) == mended, "a second rewrite changed the module"
    return mended
