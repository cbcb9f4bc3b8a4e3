"""Prints OpenMM's steps a second, bare and with every program sent through PTX. The processes take turns.

Needs PYTHONPATH=tests/support, and a Python that has OpenMM.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
TURNS, STEPS = 9, 400


def measure():
    import openmm
    from openmm import app

    field, water = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
    water.addSolvent(field, boxSize=openmm.Vec3(5, 5, 5))
    system = field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.001)

    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "mixed"})
    context.setPositions(water.positions)
    for _ in sys.stdin:
        start = time.perf_counter()
        integrator.step(STEPS)
        context.getState(getPositions=True)
        print(STEPS / (time.perf_counter() - start), flush=True)


def take_turn(process):
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main():
    from card import OPENCL
    from harness import SPVMEND

    mended = [SPVMEND, "run", "--strict"]
    launchers = {
        "bare": [],
        "default fixes": [*mended, "--"],
        "all through PTX": [*mended, "--db", HERE / "every-program.db", "--"],
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | OPENCL.env}
    processes = [subprocess.Popen([*each, sys.executable, __file__, "measure"], **pipes) for each in launchers.values()]
    # The first turn builds the kernels.
    turns = [[take_turn(process) for process in processes] for _ in range(TURNS + 1)][1:]
    for name, speeds in zip(launchers, zip(*turns, strict=True), strict=True):
        print(f"{name:16} {statistics.median(speeds):.0f} steps a second ({min(speeds):.0f} to {max(speeds):.0f})")
    for process in processes:
        process.communicate()


if __name__ == "__main__":
    if sys.argv[1:] == ["measure"]:
        measure()
    else:
        main()
