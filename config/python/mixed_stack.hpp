#pragma once

// Makes one stack of a thread's native frames and its Python frames, as the script's author thinks of it.

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "config/python/interpreter.hpp"

namespace rankscope::python {

struct NativeFrame {
    uint64_t address;
    std::string_view module;  // its path; it may be left empty for the interpreter's own
};

struct Line {
    std::string file;
    std::string function;
    uint32_t number;
    bool is_entry;  // as in Frame
};

// Stands for the interpreter when it runs no code, as at its start and its end.
inline Line outside_the_script() {
    return {"", "(Python outside the script)", 0, true};
}

// A native frame's index, or a line.
using MixedFrame = std::variant<size_t, Line>;

// All three lists have the innermost frame first. The frames of the interpreter and of mpi4py are left out.
// `is_cut` says that the native frames end before the stack does.
std::vector<MixedFrame> mix(const Interpreter& interpreter, std::span<const NativeFrame> native, bool is_cut,
                            std::span<const Line> lines);

}  // namespace rankscope::python
