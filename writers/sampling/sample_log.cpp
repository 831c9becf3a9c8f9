#include "writers/sampling/sample_log.hpp"

#include <ranges>

#include "config/system/symbols/names.hpp"
#include "writers/journal/codec/hash.hpp"

namespace rankscope::sampling {
namespace {

using enum Module::Owner;

// Past this, a new stack keeps only its innermost frame.
constexpr size_t most_frames = 250'000;
constexpr size_t most_waiting_samples = 500'000;

Module::Owner owner_of(const Stack::Frame& frame) {
    return frame.instruction != nullptr ? frame.instruction->module->owner : program;
}

// Without the program's entry point, and the C library's frames above main or a thread's function.
std::span<const Stack::Frame> below_the_start(const Stack& stack) {
    size_t depth = stack.frames.size();
    if (stack.is_cut) return stack.frames;
    if (depth > 2 && owner_of(stack.frames[depth - 2]) == c_library) --depth;
    while (depth > 1 && owner_of(stack.frames[depth - 1]) == c_library) --depth;
    return {stack.frames.data(), depth};
}

void append(auto& to, auto& from) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

journal::CodeAddress SampleLog::address_of(const Instruction* instruction) {
    if (instruction == nullptr) return {0, 0};
    Module& module = *instruction->module;
    if (module.id == 0 && module.script_function) {
        module.id = ++control_.sampled_modules;
        block_.modules.push_back(
            {module.id, module.mapped.path, symbols::script_prefix + *module.script_function, true, {}});
    } else if (module.id == 0) {
        module.id = ++control_.sampled_modules;
        block_.modules.push_back({module.id, module.mapped.path, module.code->build_id(),
                                  static_cast<bool>(*module.code),
                                  module.file ? module.file->stamp() : journal::FileStamp{}});
    }
    return {module.id, instruction->offset};
}

uint32_t SampleLog::frame_id(uint32_t caller, journal::CodeAddress address) {
    const uint64_t hash = hash_of(caller, address.module, address.offset);
    if (const auto known = frames_.find(hash); known != frames_.end()) return known->second;
    if (caller != 0 && control_.stack_frames >= most_frames) return 0;
    block_.frames.push_back({++control_.stack_frames, caller, address});
    return frames_[hash] = block_.frames.back().id;
}

CallPath SampleLog::path_of(const Stack& stack) {
    CallPath path{0, static_cast<uint8_t>(stack.is_cut ? totals::is_cut : 0)};
    bool is_full = false;
    for (const Stack::Frame& frame : below_the_start(stack) | std::views::reverse) {
        const Module::Owner owner = owner_of(frame);
        const bool is_helper = owner == c_library || owner == system;
        if (owner == mpi || (owner == mpi_transport && path.frame == 0) ||
            (is_helper && path.is_in_runtime())) {
            path.flags |= totals::in_runtime;
            break;
        }
        // These two also call the program.
        if (owner == openmp || owner == tracer) {
            path.flags |= totals::in_runtime | (path.frame == 0 ? totals::in_worker : 0);
            continue;
        }
        path.flags &= ~totals::in_runtime;
        const journal::CodeAddress address = address_of(frame.instruction);
        if (!is_full) path.frame = frame_id(path.frame, address);
        is_full = is_full || path.frame == 0;
        if (is_full) path = {frame_id(0, address), totals::is_cut};
    }
    return path;
}

void SampleLog::add(const totals::TakenSample& sample) {
    if (block_.samples.size() == most_waiting_samples) return lose(1);
    block_.samples.push_back(sample);
    if (sample.microseconds != 0) ++samples_;
}

void SampleLog::add(totals::OtherCount count) {
    const auto known = std::ranges::find(block_.counts, count.counter, &totals::OtherCount::counter);
    if (known == block_.counts.end()) return block_.counts.push_back(count);
    known->count += count.count;
}

void SampleLog::note(const std::string& text) {
    if (notes_.insert(text).second) block_.notes.push_back(text);
}

void move_samples(totals::SampleBlock& from, totals::SampleBlock& to) {
    if (to.samples.size() >= most_waiting_samples) return;
    append(to.modules, from.modules);
    append(to.frames, from.frames);
    append(to.samples, from.samples);
    append(to.counts, from.counts);
    append(to.notes, from.notes);
    to.lost += from.lost;
    from = {};
}

}  // namespace rankscope::sampling
