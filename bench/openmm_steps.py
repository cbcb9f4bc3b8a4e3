"""For each turn of turns.py, times OpenMM's steps on a box of water, with PME in double precision."""

import os
import socket
import time

import openmm  # type: ignore
from openmm import app

STEPS = 2

field = app.ForceField("tip3p.xml")
water = app.Modeller(app.Topology(), [])
water.addSolvent(field, boxSize=openmm.Vec3(2.2, 2.2, 2.2))
system = field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=1.0)
# The steps are tiny, so that a run with wrong forces moves the atoms no more than one with right ones.
integrator = openmm.VerletIntegrator(1e-6)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "double"})
context.setPositions(water.positions)

with socket.socket(fileno=int(os.environ["BENCH_TURNS"])) as turns:
    while turns.recv(1):
        start = time.process_time_ns()
        integrator.step(STEPS)
        context.getState(getPositions=True)
        turns.sendall(b"%d\n" % ((time.process_time_ns() - start) // STEPS))
