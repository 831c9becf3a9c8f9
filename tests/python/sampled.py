"""Spends a while each in pickling, in an extension, in Python called back from that, and in a second thread."""

import threading
import time

import numpy
from mpi4py import MPI


def repeat(work):
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        work()


def send_objects(objects=[(index, str(index)) for index in range(50000)]):
    MPI.COMM_WORLD.sendrecv(objects, dest=0)  # pickles


def sort_numbers(numbers=numpy.random.default_rng(1).random(500000)):
    numbers.argsort(kind="stable")


def callback(_):
    for _ in range(10000): pass  # noqa: E701


def call_back(function=numpy.frompyfunc(callback, 1, 1)):
    function(range(20))


def in_thread():
    for _ in range(100000): pass  # noqa: E701


for work in (send_objects, sort_numbers, call_back):
    repeat(work)
thread = threading.Thread(target=repeat, args=[in_thread])
thread.start()
thread.join()
