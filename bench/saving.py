"""What saving launches for `spvmend verify` costs a whole run of OpenMM, in its own CPU time."""

import signal
import subprocess
from statistics import median

from drivers import POCL_7, PREFIXES
from tools import SCRATCH, SPVMEND, BenchError, environment, print_table

PAIRS = 5
# It ends by a signal, after which verify replays nothing.
PROGRAM = """
import os, signal, time, openmm
from openmm import app
field, water = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
water.addSolvent(field, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
system = field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
integrator = openmm.LangevinMiddleIntegrator(300, 1, 1e-3)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "mixed"})
context.setPositions(water.positions)
integrator.step(300)
context.getState(getPositions=True)
print(time.process_time(), flush=True)
os.kill(os.getpid(), signal.SIGTERM)
"""


def cpu_seconds(*verb: object) -> float:
    command = [str(word) for word in (SPVMEND, *verb, "--", PREFIXES / "openmm/bin/python", "-c", PROGRAM)]
    done = subprocess.run(command, env=environment(POCL_7.env), capture_output=True, text=True)
    if done.returncode != -signal.SIGTERM:
        raise BenchError(done.stderr)
    return float(done.stdout.split()[-1])


def saving() -> None:
    cpu_seconds("run")  # fills PoCL's cache
    pairs = [(cpu_seconds("run"), cpu_seconds("verify", "-o", SCRATCH / f"saved-{i}")) for i in range(PAIRS)]
    ratios = [saved / plain for plain, saved in pairs]
    size = sum(file.stat().st_size for file in (SCRATCH / "saved-0").rglob("*")) >> 20
    launches = len(list((SCRATCH / "saved-0/launches").iterdir()))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    row = f"{median(plain for plain, _ in pairs):.1f}", f"{median(ratios):.2f}", spread, launches, size
    print_table(["CPU seconds under run", "Ratio under verify", "Spread", "Launches saved", "MiB"], [row])
