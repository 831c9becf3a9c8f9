/* Prints the row of config/python/layouts.cpp for the CPython whose headers it is compiled with. */

#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>
#include <stdio.h>

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interp_structs.h>
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#else
#include <frameobject.h>
#include <internal/pycore_interp.h>
#endif

#define AT(type, member) ((int)offsetof(type, member))
enum { ABSENT = -1 };

static void print(const char* after, int count, const int* numbers) {
    for (int index = 0; index < count; ++index) printf("%s%d", index == 0 ? "{" : ", ", numbers[index]);
    printf("}%s", after);
}
#define PRINT(after, ...) print(after, sizeof(int[]){__VA_ARGS__} / sizeof(int), (int[]){__VA_ARGS__})

int main(void) {
    printf("{%d, ", PY_MINOR_VERSION);
#if PY_MINOR_VERSION >= 11
    const int threads = AT(PyInterpreterState, threads.head);
#else
    const int threads = AT(PyInterpreterState, tstate_head);
#endif
#if PY_MINOR_VERSION >= 13
    const int frame = AT(PyThreadState, current_frame), in_cframe = ABSENT;
#elif PY_MINOR_VERSION >= 11
    const int frame = AT(PyThreadState, cframe), in_cframe = AT(_PyCFrame, current_frame);
#else
    const int frame = AT(PyThreadState, frame), in_cframe = ABSENT;
#endif
    PRINT(", ", threads, AT(PyThreadState, next), AT(PyThreadState, thread_id), frame, in_cframe);

#if PY_MINOR_VERSION >= 13
    typedef _PyInterpreterFrame Frame;
    PRINT(", ", AT(Frame, previous), AT(Frame, f_executable), AT(Frame, instr_ptr), AT(Frame, owner));
#elif PY_MINOR_VERSION == 12
    typedef _PyInterpreterFrame Frame;
    PRINT(", ", AT(Frame, previous), AT(Frame, f_code), AT(Frame, prev_instr), AT(Frame, owner));
#elif PY_MINOR_VERSION == 11
    typedef _PyInterpreterFrame Frame;
    PRINT(", ", AT(Frame, previous), AT(Frame, f_code), AT(Frame, prev_instr), AT(Frame, is_entry));
#else
    PRINT(", ", AT(PyFrameObject, f_back), AT(PyFrameObject, f_code), AT(PyFrameObject, f_lasti), ABSENT);
#endif

    typedef PyCodeObject Code;
#if PY_MINOR_VERSION >= 11
    const int name = AT(Code, co_qualname), lines = AT(Code, co_linetable),
              bytecode = AT(Code, co_code_adaptive);
#elif PY_MINOR_VERSION == 10
    const int name = AT(Code, co_name), lines = AT(Code, co_linetable), bytecode = ABSENT;
#else
    const int name = AT(Code, co_name), lines = AT(Code, co_lnotab), bytecode = ABSENT;
#endif
    const int size = bytecode != ABSENT ? bytecode : (int)sizeof(Code);
    PRINT(", ", size, AT(Code, co_filename), name, AT(Code, co_firstlineno), lines, bytecode);
    PRINT("},\n", (int)sizeof(PyASCIIObject), (int)sizeof(PyCompactUnicodeObject));

    /* What is the same in all versions. */
    PyASCIIObject string = {.state = {.kind = 1, .compact = 1, .ascii = 1}};
    unsigned char state;
    memcpy(&state, &string.state, 1);
    return !(AT(PyObject, ob_type) == 8 && AT(PyTypeObject, tp_basicsize) == 32 &&
             AT(PyVarObject, ob_size) == 16 && AT(PyBytesObject, ob_sval) == 32 &&
             AT(PyASCIIObject, length) == 16 && AT(PyASCIIObject, hash) == 24 &&
             AT(PyASCIIObject, state) == 32 && state == 0x64);
}
