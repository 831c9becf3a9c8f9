#pragma once

#include <cstdint>
#include <tuple>

namespace rankscope::python {

struct AddressRange {
    uint64_t begin = 0;
    uint64_t end = 0;
    auto fields() { return std::tie(begin, end); }

    bool holds(uint64_t address) const { return address >= begin && address < end; }
};

// Where a process has its CPython. The process finds that out, and tells its companion.
struct Interpreter {
    uint32_t minor = 0;          // 0 if there is none that can be read
    uint64_t code_type = 0;      // PyCode_Type
    uint64_t state_pointer = 0;  // leads to the main interpreter's state, or to null before it has one
    int32_t id_in_pthread = 0;   // where the C library keeps a thread's id
    AddressRange code;           // of the program or library that holds the interpreter
    AddressRange evaluation;     // the function that runs bytecode
    AddressRange dumps;          // these two of the pickle module, if that is built in
    AddressRange loads;
    auto fields() {
        return std::tie(minor, code_type, state_pointer, id_in_pthread, code, evaluation, dumps, loads);
    }
};

}  // namespace rankscope::python
