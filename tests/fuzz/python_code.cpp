// CPython's frames, code objects, strings and line tables, which may change while they are read.

#include <cstring>

#include "config/python/frames.hpp"
#include "tests/fuzz/target.hpp"

// The input is the process's memory, with a thread's state and a code object at the address 0. It also
// serves as a line table.
void fuzz(std::string_view input) {
    using namespace rankscope::python;
    const ReadMemory memory = [&](uint64_t address, void* into, size_t size) {
        if (address > input.size() || size > input.size() - address) return false;
        input.copy(static_cast<char*>(into), size, address);
        return true;
    };
    for (int minor = 9; const Layout* layout = layout_of(minor); ++minor) {
        Code{"", "", 1, std::string(input)}.line_at(*layout, static_cast<int64_t>(input.size()));
        Code::read(*layout, memory, 0);
        FrameReader(*layout, 0, memory).walk(0, 16, [&](const Frame& frame) {
            if (const auto code = Code::read(*layout, memory, frame.code))
                code->line_at(*layout, frame.instruction);
        });
    }
}
