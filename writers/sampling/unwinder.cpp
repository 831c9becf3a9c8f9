#include "writers/sampling/unwinder.hpp"

namespace rankscope::sampling {
namespace {

using Value = UnwindRule::Value;

constexpr size_t longest_search = size_t{96} * 1024;
constexpr int most_candidates = 64;
constexpr size_t most_remembered = 4096;

const UnwindRule* rule_of(const Stack::Frame& frame) {
    return frame.instruction != nullptr && frame.instruction->rule ? &*frame.instruction->rule : nullptr;
}

bool is_outermost(const Stack::Frame& frame) {
    return rule_of(frame) != nullptr && rule_of(frame)->is_outermost;
}

// 0 if its base is not known.
uint64_t sum_of(Value value, const cpu::Registers& registers, uintptr_t frame_address) {
    const uint64_t base = value.base == Value::frame_address ? frame_address
                          : value.base == Value::unknown     ? 0
                                                             : registers[value.base];
    return base != 0 ? base + value.offset : 0;
}

uint64_t evaluate(Value value, const cpu::Registers& registers, uintptr_t frame_address,
                  StackMemory& memory) {
    const uint64_t sum = sum_of(value, registers, frame_address);
    return value.is_stored && sum != 0 ? memory.word_at(sum) : sum;
}

}  // namespace

// Whether the call before the return address leads to the callee. After a tail call it does not.
Unwinder::Fit Unwinder::fit(const Position& callee, const Position& caller) {
    const Instruction* target = code_.target_of(*caller.frame.instruction);
    if (target == nullptr) return Fit::possible;
    return callee.frame.instruction != nullptr && callee.frame.instruction->function == target->address
               ? Fit::certain
               : Fit::wrong;
}

Unwinder::Activation Unwinder::activation(const Position& callee, uintptr_t stack_pointer) {
    return {callee.frame.instruction != nullptr ? callee.frame.instruction->function : 0, stack_pointer};
}

std::optional<Unwinder::Position> Unwinder::follow_rule(const Position& callee, StackMemory& memory,
                                                        uintptr_t frame_address) {
    const UnwindRule* rule = rule_of(callee.frame);
    if (rule == nullptr) return std::nullopt;
    if (frame_address == 0) frame_address = evaluate(rule->frame_address, callee.registers, 0, memory);
    // A signal handler may have a stack of its own.
    if (frame_address < (rule->is_signal ? 1 : callee.registers[cpu::stack_pointer])) return std::nullopt;

    Position caller{};
    for (size_t index = 0; index < cpu::registers.size(); ++index) {
        if (index != cpu::stack_pointer)
            caller.registers[index] =
                evaluate(rule->registers[index], callee.registers, frame_address, memory);
    }
    const uintptr_t address = caller.registers[cpu::link] & cpu::address_mask;
    caller.registers[cpu::link] = 0;
    caller.registers[cpu::program_counter] = address;
    caller.registers[cpu::stack_pointer] = frame_address;
    if (const Value link = rule->registers[cpu::link]; link.is_stored)
        caller.frame.slot = sum_of(link, callee.registers, frame_address);

    // A return address may already belong to the next line, or the next function.
    const Instruction* call = code_.instruction_at(rule->is_signal ? address : address - 1);
    if (call == nullptr || !(call->call || rule->is_signal || (call->rule && call->rule->is_signal)))
        return std::nullopt;
    caller.frame.instruction = call;
    return caller;
}

std::optional<Unwinder::Position> Unwinder::returning_at(const Position& callee, uintptr_t slot,
                                                         StackMemory& memory) {
    const uintptr_t address = memory.word_at(slot) & cpu::address_mask;
    const Instruction* call = code_.instruction_at(address - 1);
    if (call == nullptr || !call->call) return std::nullopt;
    // The slot tells where the frame is, and the rule where it has saved the caller's registers.
    if (const UnwindRule* rule = rule_of(callee.frame);
        rule != nullptr && rule->registers[cpu::link].base == Value::frame_address)
        return follow_rule(callee, memory, slot - rule->registers[cpu::link].offset);
    Position caller{callee.registers, {call, slot}};
    caller.registers[cpu::program_counter] = address;
    caller.registers[cpu::stack_pointer] = slot + sizeof(uint64_t);
    return caller;
}

std::optional<int> Unwinder::count_misfits(Position position, StackMemory& memory) {
    int misfits = 0;
    for (size_t depth = 0; depth < Stack::most_frames && !is_outermost(position.frame); ++depth) {
        const std::optional<Position> caller = follow_rule(position, memory);
        if (!caller) return std::nullopt;
        misfits += fit(position, *caller) == Fit::wrong ? 1 : 0;
        position = *caller;
    }
    return misfits;
}

// Return addresses of earlier calls lie about in unused variables. Best is a call of this very function from
// which the stack goes on to its start. Next is the nearest of the computed calls that lead there most
// plainly.
std::optional<Unwinder::Position> Unwinder::search(const Position& callee, StackMemory& memory) {
    constexpr int dead_end = 1000;
    std::optional<Position> best;
    int least_doubt = dead_end + 1;
    int candidates = 0;
    auto try_slot = [&](uintptr_t slot) {
        const std::optional<Position> caller = returning_at(callee, slot, memory);
        const Fit found = caller ? fit(callee, *caller) : Fit::wrong;
        if (found == Fit::wrong) return;
        ++candidates;
        const std::optional<int> misfits = count_misfits(*caller, memory);
        const int doubt = found == Fit::certain ? (misfits ? 0 : dead_end)
                          : misfits             ? 1 + *misfits
                                                : dead_end + 1;
        // By now, the function's own caller may have made way for one further out.
        if (found == Fit::possible && memory.is_late(slot)) {
            if (misfits && !best) furthest_slot_ = std::max(furthest_slot_, slot);
            return;
        }
        if (doubt < least_doubt) best = caller, least_doubt = doubt;
    };
    const uintptr_t start = callee.registers[cpu::stack_pointer];
    uintptr_t& remembered = searched_slots_[activation(callee, start)];
    if (remembered != 0) try_slot(remembered);
    if (least_doubt < dead_end) return best;
    for (uintptr_t slot = start; least_doubt > 0 && slot < start + longest_search &&
                                 candidates < most_candidates && memory.is_readable(slot);
         slot += sizeof(uint64_t))
        try_slot(slot);
    remembered = best ? best->frame.slot : 0;
    return best;
}

std::optional<Unwinder::Position> Unwinder::find_caller(const Position& callee, StackMemory& memory) {
    const std::optional<Position> caller = follow_rule(callee, memory);
    if (caller && !memory.is_late(caller->frame.slot)) return caller;
    const UnwindRule* rule = rule_of(callee.frame);
    const uintptr_t frame_address =
        rule != nullptr ? evaluate(rule->frame_address, callee.registers, 0, memory) : 0;
    if (frame_address == 0 || !memory.is_late(frame_address - sizeof(uint64_t)))
        return caller ? caller : search(callee, memory);

    // The function may have returned since, and another call have used its slot.
    const Activation key = activation(callee, frame_address);
    const Fit found = caller ? fit(callee, *caller) : Fit::wrong;
    if (found == Fit::certain) {
        certain_callers_[key] = caller->registers;
    } else if (const auto earlier = certain_callers_.find(key); earlier != certain_callers_.end()) {
        if (const Instruction* call = code_.instruction_at(earlier->second[cpu::program_counter] - 1))
            return Position{earlier->second, {call, frame_address - sizeof(uint64_t)}};
    }
    return caller;
}

Stack Unwinder::unwind(const cpu::Registers& registers, StackMemory& memory) {
    if (searched_slots_.size() > most_remembered) searched_slots_.clear();
    if (certain_callers_.size() > most_remembered) certain_callers_.clear();
    Stack stack;
    furthest_slot_ = registers[cpu::stack_pointer];
    std::optional<Position> position =
        Position{registers, {code_.instruction_at(registers[cpu::program_counter]), 0}};
    for (; position && stack.frames.size() < Stack::most_frames; position = find_caller(*position, memory)) {
        stack.frames.push_back(position->frame);
        furthest_slot_ = std::max(furthest_slot_, position->frame.slot);
        stack.is_cut = !is_outermost(position->frame);
        if (!stack.is_cut) break;
    }
    stack.bytes = furthest_slot_ + sizeof(uint64_t) - registers[cpu::stack_pointer];
    return stack;
}

}  // namespace rankscope::sampling
