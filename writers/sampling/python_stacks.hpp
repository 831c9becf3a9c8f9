#pragma once

#include "config/python/frames.hpp"
#include "config/python/mixed_stack.hpp"
#include "writers/sampling/sample_log.hpp"

namespace rankscope::sampling {

// Puts Python's frames in the place of the interpreter's. They are not on the native stack, so they are read
// from the process as it is now, which must be right after the sample.
class PythonStacks {
public:
    PythonStacks(pid_t process, const python::Interpreter& interpreter, SampleLog& log);
    PythonStacks(const PythonStacks&) = delete;

    bool has_interpreter() const { return layout_ != nullptr; }
    // A stack without the interpreter stays as it is.
    Stack mix(Stack native, pid_t thread);

private:
    struct Function {
        Module module;
        std::map<uint32_t, Instruction> lines;
    };

    bool read(uint64_t address, void* into, size_t size);
    std::optional<std::vector<python::Line>> read_lines(pid_t thread);
    const Instruction& instruction_for(const python::Line& line);

    pid_t process_;
    python::Interpreter interpreter_;
    const python::Layout* layout_;
    SampleLog& log_;
    const python::ReadMemory memory_ = std::bind_front(&PythonStacks::read, this);
    std::map<uint64_t, std::string> blocks_;                      // of memory, for one reading of the frames
    std::map<std::pair<uint64_t, uint64_t>, python::Code> code_;  // by address and identity
    std::map<std::pair<std::string, std::string>, Function> functions_;  // by file and name
    uint64_t readings_ = 0;
    uint64_t failures_ = 0;
};

}  // namespace rankscope::sampling
