#pragma once

// Reads CPython's frames, without its lock and without calling it. A rank does that in its own memory, and
// its companion from outside.

#include <cstring>
#include <functional>
#include <optional>
#include <string>

#include "config/python/interpreter.hpp"
#include "config/python/layouts.hpp"

namespace rankscope::python {

// Copies `size` bytes from an address of the interpreter's process. False if they cannot be read.
using ReadMemory = std::function<bool(uint64_t address, void* into, size_t size)>;

struct Frame {
    uint64_t code;        // the code object
    uint64_t identity;    // tells it from one that had its address earlier
    int64_t instruction;  // in bytes from the start of the bytecode
    bool is_entry;        // it was called from C, so it is the outermost of one run of the interpreter's loop
};

// `Read` is called like a ReadMemory.
template <typename Read>
class FrameReader {
public:
    FrameReader(const Layout& layout, uint64_t code_type, Read read)
        : layout_(layout), code_type_(code_type), read_(std::move(read)) {}

    // Visits up to `most` frames of a thread, the innermost first. False if something is not what it should
    // be, as when the thread has moved on meanwhile.
    [[gnu::always_inline]] bool walk(uint64_t thread_state, size_t most, auto visit) const {
        uint64_t frame = at(thread_state, layout_.thread.frame);
        if (frame != 0 && layout_.thread.frame_in_cframe != Layout::absent)
            frame = at(frame, layout_.thread.frame_in_cframe);
        for (size_t steps = 0; frame != 0 && most != 0 && steps < most_steps; ++steps) {
            const uint64_t caller = at(frame, layout_.frame.caller);
            if (!is_shim(frame)) {
                const uint64_t code = at(frame, layout_.frame.code) & ~reference_tags;
                if (code == 0 || at(code, Layout::object_type) != code_type_) return false;
                visit(Frame{code, identity(code), instruction(frame, code), is_entry(frame, caller)});
                --most;
            }
            frame = caller;
        }
        return true;
    }

    // 0 where nothing can be read.
    template <typename Value = uint64_t>
    [[gnu::always_inline]] Value at(uint64_t object, int offset) const {
        Value value{};
        return read_(object + offset, &value, sizeof value) ? value : Value{};
    }

private:
    static constexpr size_t most_steps = 1024;  // a list that changes under the reader may form a cycle
    static constexpr uint64_t reference_tags = 3;

    // From 3.12 on, a frame without code of the program's stands where C has called the interpreter.
    bool is_shim(uint64_t frame) const {
        constexpr uint8_t first_owner_of_shims = 3;
        return layout_.minor >= 12 && at<uint8_t>(frame, layout_.frame.kind) >= first_owner_of_shims;
    }

    bool is_entry(uint64_t frame, uint64_t caller) const {
        if (layout_.minor >= 12) return caller == 0 || is_shim(caller);
        return layout_.minor < 11 || at<uint8_t>(frame, layout_.frame.kind) != 0;
    }

    int64_t instruction(uint64_t frame, uint64_t code) const {
        if (layout_.minor >= 11)
            return static_cast<int64_t>(at(frame, layout_.frame.instruction) - code - layout_.code.bytecode);
        return int64_t{at<int32_t>(frame, layout_.frame.instruction)} * (layout_.minor == 10 ? 2 : 1);
    }

    uint64_t identity(uint64_t code) const {
        const uint64_t file = at(code, layout_.code.file);
        return (at(file, Layout::string_hash) ^ file) + (at(code, layout_.code.name) << 16) +
               (at(code, layout_.code.line_table) << 8) + at<uint32_t>(code, layout_.code.first_line);
    }

    const Layout& layout_;
    uint64_t code_type_;
    Read read_;
};

// What a code object says of itself.
struct Code {
    std::string file;
    std::string function;
    int32_t first_line;
    std::string line_table;

    // Nothing if it cannot be read, or makes no sense.
    static std::optional<Code> read(const Layout& layout, const ReadMemory& memory, uint64_t address);
    uint32_t line_at(const Layout& layout, int64_t instruction) const;
};

}  // namespace rankscope::python
