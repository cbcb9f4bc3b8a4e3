"""What the safety tests share: a quirk whose effect shows on every driver, and programs for it to change."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from harness import (
    BUILD,
    INTEL_CPU,
    LAVAPIPE_22,
    POCL_3,
    ROOT,
    Driver,
    compile_cl,
    compile_glsl,
    run,
    scratch_file,
)

# max(3, 4) is 4 in the original, and 3 once it is mended.
INPUT, ORIGINAL, MENDED = [3, 4], 4, 3
SOURCE = "kernel void k(global int *b) { b[0] = max(b[0], b[1]); }\n"
SHADER = """#version 450
layout(binding = 0) buffer Data { int b[]; };
void main() { b[0] = max(b[0], b[1]); }
"""
FILES = {
    "visible.db": "[quirk visible]\npatch = least\noption = -DEXTRA\nvariable = POCL_PREGION_VALUE_REMAT=0\n",
    "least.rule": "match = GLSL.SMax(a: int, b)\nreplace = GLSL.SMin(a, b)\n"
    "match = OpenCL.s_max(a: int, b)\nreplace = OpenCL.s_min(a, b)\n",
}


@pytest.fixture
def visible_quirk(config_folder, tmp_path_factory, monkeypatch):
    for name, content in FILES.items():
        (config_folder / name).write_text(content)
    # These tests build one program hundreds of times.
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "pocl-visible"))


@dataclass(frozen=True)
class Route:
    name: str
    driver: Driver

    def __str__(self):
        return self.name

    @property
    @cache  # noqa: B019 - there are few routes, and they live as long as the tests
    def code(self):
        if self.driver.api == "vulkan":
            return compile_glsl(SHADER)
        return compile_cl(SOURCE, producer="translator") if self.driver.takes_spirv else SOURCE


OPENCL_SOURCE = Route("opencl-source", POCL_3)
OPENCL_SPIRV = Route("opencl-spirv", INTEL_CPU)
VULKAN = Route("vulkan", LAVAPIPE_22)
ROUTES = [OPENCL_SOURCE, OPENCL_SPIRV, VULKAN]


def layer_env(build=BUILD):
    """Turns on the layers of this build, with no `spvmend run` around the program."""
    return {
        "OPENCL_LAYERS": str(build / "lib/spvmend/libspvmend-opencl-layer.so"),
        "XDG_DATA_DIRS": f"{build}/share:/usr/share",
    }


def host_command(route, scenario, count, build=BUILD):
    return [build / f"tests/safety-{route.driver.api}", scenario, count, scratch_file(route.code)]


def run_host(route, scenario, count, *, before=(), env=None, **options):
    """Runs a scenario of tests/safety/host.c under the layers."""
    env = route.driver.env | layer_env() | (env or {})
    return run(*before, *host_command(route, scenario, count), env=env, **options)


def spirv_patches():
    """The names of all passes and shipped rule files."""
    passes = {path.stem.replace("_", "-") for path in Path(ROOT, "patches").glob("*.c")}
    return sorted(passes | {path.stem for path in Path(ROOT, "patches").glob("*.rule")})
