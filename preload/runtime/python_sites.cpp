#include "preload/runtime/python_sites.hpp"

#include <dlfcn.h>

#include "config/python/frames.hpp"
#include "config/python/mixed_stack.hpp"
#include "preload/runtime/path_walk.hpp"
#include "preload/runtime/python.hpp"
#include "preload/runtime/signal_handler.hpp"
#include "preload/runtime/thread.hpp"

namespace rankscope {
namespace {

// After that many, a thread keeps only the innermost Python frame. Recursion could bring millions.
constexpr size_t most_paths = 20'000;

// A thread's own frames stay as they are while it is in a call, whoever has the GIL.
constexpr auto own_memory = [](uint64_t address, void* into, size_t size) {
    std::memcpy(into, reinterpret_cast<const void*>(address), size);
    return true;
};

auto reader_for(const Python& python) {
    return python::FrameReader(python.layout(), python.interpreter().code_type, own_memory);
}

std::vector<python::Line> read_lines(const Python& python, uint64_t state, size_t depth) {
    std::vector<python::Line> lines;
    reader_for(python).walk(state, depth, [&](const python::Frame& frame) {
        if (const auto code = python::Code::read(python.layout(), own_memory, frame.code))
            lines.push_back({code->file, code->function, code->line_at(python.layout(), frame.instruction),
                             frame.is_entry});
    });
    return lines;
}

std::string_view module_at(const Python& python, uintptr_t address) {
    Dl_info info{};
    const bool is_named =
        !python.interpreter().code.holds(address) && dladdr(reinterpret_cast<void*>(address), &info) != 0;
    return is_named ? info.dli_fname : "";
}

}  // namespace

std::unique_ptr<PythonSites> PythonSites::create() {
    const Python& python = Python::get();
    if (Process* process = Process::running(); process != nullptr && !python.problem().empty())
        process->note(python.problem());
    return python.is_readable() ? std::make_unique<PythonSites>(python) : nullptr;
}

uint32_t PythonSites::refine(Thread& thread, const Region& region, const Caller& caller,
                             uint32_t native) noexcept {
    // An OpenMP construct is named after its own place in the code.
    if (native == PathCache::unknown || region.paradigm == OTF2_PARADIGM_OPENMP) return native;
    const uint64_t state = python_.thread_state();
    if (state == 0 && !python_.is_finalizing()) return native;
    constexpr uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (native + uint64_t{1}) * odd;
    const bool is_sound =
        state == 0 || reader_for(python_).walk(state, depth_, [&](const python::Frame& frame) {
            hash =
                (std::rotl(hash, 29) ^ ((frame.code + frame.identity * odd) * odd + frame.instruction)) * odd;
        });
    if (!is_sound) return native;
    hash ^= hash >> 32;
    if (const auto known = sites_.find(hash); known != sites_.end()) [[likely]]
        return known->second;

    uint32_t site = native;
    if (allows_only_signal_safe_calls()) return site;
    thread.off_the_hot_path([&] {
        site = sites_[hash] = learn(thread, region, caller, native, state);
        if (sites_.size() < most_paths) return;
        sites_.clear();
        depth_ = 1;
        thread.process().note_quietly(
            "A thread called from so many paths of Python code that the later calls have their line, but no "
            "callers.");
    });
    return site;
}

uint32_t PythonSites::learn(Thread& thread, const Region& region, const Caller& caller, uint32_t native,
                            uint64_t state) {
    if (state != 0) python_.publish_state();
    const auto lines = state != 0 ? read_lines(python_, state, depth_) : std::vector<python::Line>();
    if (lines.empty() && state != 0) return native;
    Modules& modules = thread.process().modules();
    const Stack stack = unwind(caller, modules);
    std::vector<python::NativeFrame> frames;
    for (size_t index = 0; index < stack.depth; ++index) {
        const uintptr_t in_call = stack.return_addresses[index] - 1;
        frames.push_back({in_call, module_at(python_, in_call)});
    }
    std::vector<python::MixedFrame> mixed =
        python::mix(python_.interpreter(), frames, stack.depth == Stack::most_frames, lines);
    // Where outer lines are missing, native frames further out would pass for the callers.
    while (lines.size() == depth_ && !mixed.empty() && std::holds_alternative<size_t>(mixed.back()))
        mixed.pop_back();
    // mpi4py calls MPI_Finalize while Python shuts down.
    if (lines.empty() && !mixed.empty()) return native;
    if (mixed.empty()) mixed.emplace_back(python::outside_the_script());
    std::vector<journal::CodeAddress> callers;
    for (const python::MixedFrame& frame : mixed) {
        const auto* line = std::get_if<python::Line>(&frame);
        callers.push_back(line != nullptr ? modules.locate_in_script(line->file, line->function, line->number)
                                          : modules.locate(frames[std::get<size_t>(frame)].address));
    }
    return thread.process().sites().number(region, journal::CodeAddress{}, std::move(callers));
}

}  // namespace rankscope
