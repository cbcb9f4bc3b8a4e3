"""What the tests of the routes share: real loaders, and two real faults of PoCL 7.1."""

import functools
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import harness
import pytest
from harness import LIB, POCL_7, PREFIXES, ROOT, SPVMEND, TEST_PROGRAMS, need

LAYER = LIB / "libspvmend-opencl-layer.so"
LINKED = TEST_PROGRAMS / "libroutes-linked.so"
NO_LAYER_VARIABLE = ["env", "-u", "OPENCL_LAYERS"]

# The source has the fault of probes/vector-sin.cl, and the SPIR-V that of probes/local-reload.cl.
RIGHT_SINE, WRONG_SINE = [100], [12800]
RIGHT_ORDER, WRONG_ORDER = [7, 6, 5, 4, 3, 2, 1, 0], [7, 6, 5, 4, 4, 5, 6, 7]
# With PoCL's variable left to us, a source would cure the SPIR-V too, whether or not we reached it.
ONLY_PATCHES = {"POCL_PREGION_VALUE_REMAT": "1", "SPVMEND_DISABLE": "pocl-generic-reload"}


def long(*values):
    """A case of a parametrised test that only the long run takes."""
    return pytest.param(*values, marks=pytest.mark.long)


@dataclass(frozen=True)
class Loader:
    name: str
    folder: Path | None

    def __str__(self):
        return self.name

    @property
    def env(self):
        """Only the loader is taken from its prefix, and not the libraries beside it."""
        if not self.folder:
            return {}
        folder = Path.home() / self.name
        folder.mkdir(exist_ok=True)
        shutil.copy(need(self.folder / "libOpenCL.so.1"), folder)
        return {"LD_LIBRARY_PATH": folder}


SYSTEM_LOADER = Loader("system", None)
CUDA_LOADER = Loader("cuda-toolkit", PREFIXES / "cuda-loader/targets/x86_64-linux/lib")
# No distribution packages the Khronos loader. SPVMEND_TEST_LOADERS lists the folders of more loaders to test.
MORE_LOADERS = [Path(each) for each in os.environ.get("SPVMEND_TEST_LOADERS", "").split(":") if each]
LOADERS_WITH_LAYERS = [SYSTEM_LOADER, Loader("current-ocl-icd", PREFIXES / "tools/lib")]
LOADERS_WITH_LAYERS += [Loader(folder.name, folder) for folder in MORE_LOADERS]


@functools.cache
def reload_module():
    return harness.compile_cl((ROOT / "probes/local-reload.cl").read_text())


def driver_env(driver=POCL_7):
    """Khronos' loader wants a folder of drivers. All tests share PoCL's cache, as they build the same code."""
    folder = Path.home() / f"{driver}-alone"
    folder.mkdir(exist_ok=True)
    shutil.copy(need(driver.manifest), folder)
    return driver.env | {"OCL_ICD_VENDORS": f"{folder}/", "POCL_CACHE_DIR": Path.home().parent / "routes-pocl-cache"}


@dataclass
class Run:
    stdout: bytes
    stderr: str
    log: Path

    def events(self, kind):
        return harness.read_log(self.log, kind)

    @property
    def entrances(self):
        return [event["entrance"] for event in self.events("loaded")]

    @property
    def seen(self):
        return json.loads(self.stdout)


def run_logged(*command, mended=None, spvmend=SPVMEND, env=None, input=None, status=0):
    """Runs a command bare, or under `spvmend run` with the flags `mended`."""
    log = harness.scratch_file("")
    if mended is not None:
        command = [spvmend, "run", "--quiet", *mended, "--", *command]
    done = harness.run(*command, env={"SPVMEND_LOG": log} | (env or {}), input=input, text=False, check=False)
    assert done.returncode == status, done.stderr.decode(errors="replace")
    return Run(done.stdout, done.stderr.decode(errors="replace"), log)


def run_client(*scenarios, mended=None, library=LINKED, through=(), driver=POCL_7, env=None, module=None):
    """Runs scenarios of icd_layer/opencl_client.py."""
    command = [
        sys.executable,
        ROOT / "tests/icd_layer/opencl_client.py",
        library,
        harness.scratch_file(module or reload_module()),
    ]
    return run_logged(
        *through, *command, *scenarios, mended=mended, env=driver_env(driver) | ONLY_PATCHES | (env or {})
    )


def moved_to(prefix):
    """Copies the build tree's installation, and returns the command there."""
    for folder in ("bin", "lib", "share"):
        shutil.copytree(harness.BUILD / folder, prefix / folder)
    return prefix / "bin/spvmend"
