"""Prints OpenMM's force error, start-up and steps a second, bare and with every program sent through PTX.

Needs PYTHONPATH=tests/support, and a Python that has OpenMM.
"""

import json
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
TURNS, STEPS = 2, 2000


def measure():
    import openmm
    from openmm import app

    field, water = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
    water.addSolvent(field, boxSize=openmm.Vec3(5, 5, 5))
    system = field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.001)

    def seconds(steps):
        start = time.perf_counter()
        integrator.step(steps)
        context.getState(getPositions=True)
        return time.perf_counter() - start

    start = time.perf_counter()
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "mixed"})
    context.setPositions(water.positions)
    seconds(1)
    return {"start-up": time.perf_counter() - start, "step": min(seconds(STEPS) for _ in range(3)) / STEPS}


def main():
    from card import OPENCL
    from harness import SPVMEND, run

    launchers = {
        "bare": [],
        "default fixes": [SPVMEND, "run", "--strict", "--"],
        "all through PTX": [SPVMEND, "run", "--strict", "--db", HERE / "every-program.db", "--"],
    }

    def python(launcher, *arguments):
        return run(*launcher, sys.executable, *arguments, env=OPENCL.env | {"CUDA_CACHE_DISABLE": 1})

    for precision in "single", "double":
        done = python(launchers["all through PTX"], HERE.parent / "openmm_forces.py", precision)
        print(done.stdout, done.stderr, sep="")
    turns = [
        {name: json.loads(python(launcher, __file__, "measure").stdout) for name, launcher in launchers.items()}
        for _ in range(TURNS)
    ]
    for name in launchers:
        start_up, step = (min(turn[name][figure] for turn in turns) for figure in ("start-up", "step"))
        print(f"{name:16} start-up {start_up:.2f} s, {1 / step:.0f} steps a second")


if __name__ == "__main__":
    if sys.argv[1:] == ["measure"]:
        print(json.dumps(measure()))
    else:
        main()
