#pragma once

namespace rankscope::python {

// Where one version of CPython has what the tracer reads, in bytes from the start of each struct.
struct Layout {
    static constexpr int absent = -1;

    int minor;  // of version 3
    struct {
        int first;  // in the interpreter's state; the rest are in a thread's
        int next;
        int pthread;
        int frame;
        int frame_in_cframe;  // if there is one, `frame` leads to a _PyCFrame first
    } thread;
    struct {
        int caller;
        int code;
        int instruction;  // an int until 3.10, and then a pointer
        int kind;         // `is_entry` in 3.11, and then `owner`
    } frame;
    struct {
        int size;
        int file;
        int name;
        int first_line;
        int line_table;
        int bytecode;
    } code;
    struct {
        int ascii;
        int other;
    } characters;  // of a string

    // These are the same in all versions.
    static constexpr int object_type = 8;
    static constexpr int type_size = 32;
    static constexpr int length = 16;  // of bytes, and of a string
    static constexpr int bytes = 32;
    static constexpr int string_hash = 24;
    static constexpr int string_state = 32;
};

// Null for a version that is not known.
const Layout* layout_of(int minor);

}  // namespace rankscope::python
