"""Rank 1 does in a Python loop what rank 0 leaves to numpy."""

import time

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD


def smooth(seconds):
    end = time.thread_time() + seconds
    total = 0.0
    while time.thread_time() < end:
        for index in range(5000): total += index * 0.5 % 7 + index ** 0.5  # noqa: E701 the slow line
    return total


class Solver:
    def __init__(self):
        self.field, self.sum = numpy.ones(1000), numpy.zeros(1000)

    def step(self):
        world.Allreduce(self.field, self.sum)  # before the loop
        self.field[0] = smooth(0.1) if world.rank == 1 else self.field.sum()
        world.Allreduce(self.field, self.sum)  # after the loop


solver = Solver()
for _ in range(6):
    solver.step()  # each step
