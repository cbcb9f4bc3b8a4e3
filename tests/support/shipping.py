"""What the tests of updates and packages share: two live faults, a private root, and a user who is not root."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from faults import HALVES, HALVES_RIGHT
from harness import LAVAPIPE_22, POCL_3, Driver, compile_glsl, run

NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def need_root():
    if os.geteuid() != 0:
        (pytest.fail if os.environ.get("SPVMEND_TEST_STRICT") else pytest.skip)("this test mounts, which needs root")


@dataclass(frozen=True)
class Fault:
    driver: Driver
    source: str
    buffer: np.ndarray
    right: list

    def save(self, folder):
        path = folder / f"{self.driver.api}-code"
        path.write_bytes(compile_glsl(self.source) if self.driver.api == "vulkan" else self.source.encode())
        path.chmod(0o644)
        return path

    def is_mended(self, *command, env=None, **options):
        """`command` ends with a runner, `run` and the saved code."""
        done = run(*command, env=self.driver.env | (env or {}), input=self.buffer.tobytes(), text=False, **options)
        return np.frombuffer(done.stdout, self.buffer.dtype).tolist() == self.right


UNPACK_HALF = Fault(LAVAPIPE_22, HALVES, np.zeros(2, np.int32), HALVES_RIGHT)
VECTOR_SIN = Fault(
    POCL_3,
    "kernel void k(global float *w) { w[0] = rint(1e6f * sin((float2)(w[0], w[1])).x); w[1] = 0; }",
    np.array([1e-4, 1e20], np.float32),
    [100, 0],
)


@dataclass
class PrivateRoot:
    enter: list
    changes: Path

    def run(self, *command, **options):
        return run(*self.enter, *command, **options)


@contextmanager
def private_root(folder):
    """A mount namespace in which writes to /etc, /usr and /var go to memory, and never reach the machine."""
    need_root()
    script = """
        mount -t tmpfs tmpfs "$0"
        cd "$0"
        for top in etc usr var; do
            mkdir -p changes/$top work/$top
            mount -t overlay overlay -o lowerdir=/$top,upperdir=changes/$top,workdir=work/$top /$top
        done
        echo ready
        read -r _"""
    folder.mkdir()
    command = ["unshare", "--mount", "--propagation=private", "sh", "-ec", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, umask=0o022) as keeper:
        assert keeper.stdout.readline() == "ready\n"
        # A descriptor, unlike the process id, can never come to mean another namespace.
        with open(f"/proc/{keeper.pid}/ns/mnt") as namespace:
            enter = ["nsenter", f"--mount=/proc/{os.getpid()}/fd/{namespace.fileno()}"]
            yield PrivateRoot(enter, Path(f"/proc/{keeper.pid}/root{folder}/changes"))


@contextmanager
def public_folder():
    """pytest's own folders are closed to other users."""
    folder = Path(run("mktemp", "--directory", "--tmpdir=/tmp", "spvmend-test.XXXXXX").stdout.strip())
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def as_plain_user(folder):
    """The start of a command that runs in a new home inside `folder`, and not as root."""
    home = folder / "home"
    home.mkdir(exist_ok=True)
    if os.geteuid() == 0:
        os.chown(home, 65534, 65534)
    start = ["env", f"--chdir={home}", f"HOME={home}", f"TMPDIR={home}", f"POCL_CACHE_DIR={home}/pocl"]
    return [*NOBODY, *start] if os.geteuid() == 0 else start
