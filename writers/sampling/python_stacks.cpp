#include "writers/sampling/python_stacks.hpp"

namespace rankscope::sampling {
namespace {

constexpr size_t block_size = 1024;
constexpr size_t most_frames = 256;
constexpr size_t most_threads = 1024;
constexpr size_t most_code_objects = 4096;
constexpr size_t most_functions = 50'000;
// The thread runs on while it is read.
constexpr int attempts = 3;

}  // namespace

PythonStacks::PythonStacks(pid_t process, const python::Interpreter& interpreter, SampleLog& log)
    : process_(process),
      interpreter_(interpreter),
      layout_(python::layout_of(static_cast<int>(interpreter.minor))),
      log_(log) {}

// Fields and frames lie close together, and each system call takes a microsecond.
bool PythonStacks::read(uint64_t address, void* into, size_t size) {
    const size_t offset = address % block_size;
    const auto copy = [&](const std::string& bytes, size_t from) {
        return from + size <= bytes.size() && bytes.copy(static_cast<char*>(into), size, from) == size;
    };
    if (offset + size > block_size) return copy(read_memory(process_, address, size), 0);
    const auto [block, added] = blocks_.try_emplace(address - offset);
    if (added) block->second = read_memory(process_, address - offset, block_size);
    return copy(block->second, offset);
}

std::optional<std::vector<python::Line>> PythonStacks::read_lines(pid_t thread) {
    blocks_.clear();
    if (code_.size() > most_code_objects) code_.clear();
    const python::FrameReader reader(*layout_, interpreter_.code_type, std::cref(memory_));
    uint64_t state = reader.at(reader.at(interpreter_.state_pointer, 0), layout_->thread.first);
    const auto id_of = [&](uint64_t of) {
        return reader.at<pid_t>(reader.at(of, layout_->thread.pthread), interpreter_.id_in_pthread);
    };
    for (size_t steps = 0; state != 0 && id_of(state) != thread; ++steps)
        state = steps < most_threads ? reader.at(state, layout_->thread.next) : 0;
    if (state == 0) return std::nullopt;

    // The frames are all read before their code, which takes longer and changes less.
    std::vector<python::Frame> frames;
    if (!reader.walk(state, most_frames, [&](const python::Frame& frame) { frames.push_back(frame); }))
        return std::nullopt;
    std::vector<python::Line> lines;
    for (const python::Frame& frame : frames) {
        auto known = code_.find({frame.code, frame.identity});
        if (known == code_.end()) {
            std::optional<python::Code> code = python::Code::read(*layout_, memory_, frame.code);
            if (!code) return std::nullopt;
            known = code_.emplace(std::pair(frame.code, frame.identity), std::move(*code)).first;
        }
        const python::Code& code = known->second;
        lines.push_back(
            {code.file, code.function, code.line_at(*layout_, frame.instruction), frame.is_entry});
    }
    return lines;
}

const Instruction& PythonStacks::instruction_for(const python::Line& line) {
    if (functions_.size() >= most_functions && !line.file.empty() &&
        !functions_.contains({line.file, line.function}))
        return instruction_for({"", "(other Python functions)", 0, true});
    Function& function = functions_[{line.file, line.function}];
    function.module.mapped.path = line.file;
    function.module.script_function = line.function;
    Instruction& instruction = function.lines[line.number];
    instruction.module = &function.module;
    instruction.offset = line.number;
    return instruction;
}

Stack PythonStacks::mix(Stack native, pid_t thread) {
    if (!has_interpreter()) return native;
    std::vector<python::NativeFrame> frames;
    bool is_in_interpreter = false;
    bool evaluates = false;
    for (const Stack::Frame& frame : native.frames) {
        const Instruction* at = frame.instruction;
        frames.push_back(at != nullptr ? python::NativeFrame{at->address, at->module->mapped.path}
                                       : python::NativeFrame{});
        is_in_interpreter = is_in_interpreter || interpreter_.code.holds(frames.back().address);
        evaluates = evaluates || interpreter_.evaluation.holds(frames.back().address);
    }
    if (!is_in_interpreter && !native.is_cut) return native;

    std::optional<std::vector<python::Line>> lines;
    for (int attempt = 0; attempt < attempts && !lines; ++attempt) lines = read_lines(thread);
    readings_ += evaluates ? 1 : 0;
    if (!lines && evaluates && ++failures_ > 10 + readings_ / 10)
        log_.note(
            "Many samples have the interpreter's native frames, because those of Python could not be read.");
    if (!lines && (evaluates || !is_in_interpreter)) return native;

    Stack mixed{
        {}, native.is_cut && (!lines || lines->empty() || lines->size() == most_frames), native.bytes};
    if (!lines) lines.emplace();
    for (const python::MixedFrame& frame : python::mix(interpreter_, frames, native.is_cut, *lines)) {
        const auto* line = std::get_if<python::Line>(&frame);
        mixed.frames.push_back(line != nullptr ? Stack::Frame{&instruction_for(*line), 0}
                                               : native.frames[std::get<size_t>(frame)]);
    }
    if (mixed.frames.empty()) mixed.frames.push_back({&instruction_for(python::outside_the_script()), 0});
    return mixed;
}

}  // namespace rankscope::sampling
