"""Calls MPI from places whose lines are hard to find, and prints where Python itself says that it is.

It uses ctypes, so that it runs on any Python, and the first argument is the MPI library.
"""

import ctypes
import json
import sys
import threading

mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
world = ctypes.byref(ctypes.c_int.in_dll(mpi, "ompi_mpi_comm_world"))
expected = []


def here():
    frame, path = sys._getframe(1), []
    while frame is not None:
        path.append((getattr(frame.f_code, "co_qualname", frame.f_code.co_name), frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    expected.append(path)
    return world


def generator():
    for _ in range(2):
        yield mpi.MPI_Barrier(here())


class Größe:
    def 測る(self, key):
        try:
            raise ValueError(key)
        except ValueError:
            return mpi.MPI_Barrier(here())


def recurse(depth):
    return recurse(depth - 1) if depth else mpi.MPI_Barrier(here())


mpi.MPI_Init_thread(None, None, 3, ctypes.byref(ctypes.c_int()))
for _ in range(200):  # enough for the interpreter to specialise
    list(generator())
sorted([1, 2], key=Größe().測る)
[mpi.MPI_Barrier(here()) for _ in range(2)]
recurse(100)
# These code objects follow each other at one address, and some skip many lines, forwards and back.
for gap in (0, 1, 2, 300, 70000):
    source = "for _ in 'a':" + "\n" * (gap + 1) + " len(" + "\n" * gap + "'')\nmpi.MPI_Barrier(here())"
    exec(compile(source, f"made-{gap}", "exec"))
thread = threading.Thread(target=recurse, args=[1])
thread.start()
thread.join()
mpi.MPI_Finalize()
print(json.dumps(expected))
