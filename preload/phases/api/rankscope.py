"""Names the phases of a program for rankscope.

    with rankscope.phase("solver"):
        ...

    @rankscope.phase("output")
    def write_fields(): ...

Without the preload it does nothing. You may copy this file into your project.
"""

import contextlib
import ctypes

__all__ = ["phase"]


def _find(symbol):
    try:
        function = getattr(ctypes.PyDLL(None), symbol)  # PyDLL keeps the GIL, so no other thread gets a turn
    except (AttributeError, OSError, TypeError):
        return lambda *arguments: None
    function.restype = None
    return function


_begin = _find("rankscope_range_begin")
_end = _find("rankscope_range_end")


class phase(contextlib.ContextDecorator):
    """A phase of the calling thread, as a context manager or a decorator. Phases may nest or overlap."""

    def __init__(self, name):
        self._name = name if isinstance(name, bytes) else str(name).encode(errors="backslashreplace")

    def __enter__(self):
        _begin(self._name)
        return self

    def __exit__(self, *exception):
        _end(self._name)
