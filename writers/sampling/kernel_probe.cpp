#include "writers/sampling/kernel_probe.hpp"

#include <sys/ioctl.h>

#include <chrono>

namespace rankscope::sampling {
namespace {

constexpr uint64_t period_ns = 200'000;
constexpr uint32_t stack_bytes = 28 * 1024;

perf_event_attr probe_event() {
    perf_event_attr attr = stack_sampling_event(period_ns, stack_bytes);
    attr.disabled = 1;
    return attr;
}

}  // namespace

KernelProbe::KernelProbe(pid_t process, pid_t thread)
    : process_(process), ring_(probe_event(), thread, size_t{32} * 1024) {}

void KernelProbe::arm(uintptr_t stack_pointer) {
    if (std::exchange(is_armed_, true)) return;
    if (stack_pointer != 0) stack_pointer_ = stack_pointer;
    const auto began = std::chrono::steady_clock::now();
    // The stack may never have been that deep.
    for (const size_t below : {8192, 1024, 0}) {
        earlier_start_ = stack_pointer_ - below;
        earlier_stack_ = read_memory(process_, earlier_start_, below + stack_bytes);
        if (!earlier_stack_.empty()) break;
    }
    ioctl(ring_.descriptor(), PERF_EVENT_IOC_REFRESH, 1);
    // The thread may have gone elsewhere meanwhile.
    if (std::chrono::steady_clock::now() - began > std::chrono::nanoseconds(period_ns))
        earlier_stack_.clear();
}

// The function that called the kernel may have returned before the sample. Only those calls count that were
// on the stack before as well.
void KernelProbe::keep_earlier_frames(Stack& stack, AddressSpace& code) const {
    StackMemory earlier(process_, earlier_start_, earlier_stack_);
    for (size_t depth = stack.frames.size(); depth-- > 0;) {
        Stack::Frame& frame = stack.frames[depth];
        if (frame.slot == 0 || frame.slot >= earlier_start_ + earlier_stack_.size()) continue;
        const Instruction* call =
            earlier.is_late(frame.slot)
                ? nullptr
                : code.instruction_at((earlier.word_at(frame.slot) & cpu::address_mask) - 1);
        if (call == frame.instruction) continue;
        const bool is_same_function = call != nullptr && call->function == frame.instruction->function;
        if (is_same_function) frame.instruction = call;
        stack.frames.erase(stack.frames.begin(), stack.frames.begin() + static_cast<ptrdiff_t>(depth));
        if (const Instruction* callee = is_same_function ? code.target_of(*call) : nullptr)
            stack.frames.insert(stack.frames.begin(), {callee, 0});
        return;
    }
}

std::optional<KernelProbe::Sighting> KernelProbe::take(AddressSpace& code, Unwinder& unwinder) {
    std::optional<Sighting> sighting;
    ring_.drain(UINT64_MAX, [&](Record record) {
        if (record.header().type != PERF_RECORD_SAMPLE) return;
        const StackSample sample(record);
        is_armed_ = false;
        stack_pointer_ = sample.registers[cpu::stack_pointer];
        const uint64_t ran = sample.count - std::exchange(count_, sample.count);
        if (ran < period_ns * 9 / 5 || earlier_stack_.empty()) return;
        StackMemory memory(process_, stack_pointer_, sample.stack);
        sighting = {record.time() - ran + period_ns, record.time() - period_ns,
                    unwinder.unwind(sample.registers, memory)};
        keep_earlier_frames(sighting->stack, code);
    });
    return sighting;
}

}  // namespace rankscope::sampling
