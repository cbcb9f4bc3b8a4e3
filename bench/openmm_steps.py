"""Prints OpenMM's best rate, in steps for each second of CPU time, on a box of water with PME in double precision."""

import time

import openmm  # type: ignore
from openmm import app

STEPS, ROUNDS = 5, 8

field = app.ForceField("tip3p.xml")
water = app.Modeller(app.Topology(), [])
water.addSolvent(field, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
system = field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
# The steps are tiny, so that a run with wrong forces moves the atoms no more than one with right ones.
integrator = openmm.VerletIntegrator(1e-6)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "double"})
context.setPositions(water.positions)

times = []
for _ in range(ROUNDS):
    start = time.process_time()
    integrator.step(STEPS)
    context.getState(getPositions=True)
    times.append(time.process_time() - start)
print(STEPS / min(times))
