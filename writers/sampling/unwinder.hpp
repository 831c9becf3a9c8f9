#pragma once

#include "writers/sampling/address_space.hpp"
#include "writers/sampling/stack_memory.hpp"

namespace rankscope::sampling {

struct Stack {
    static constexpr size_t most_frames = 512;

    struct Frame {
        const Instruction* instruction;  // null for code that is in no file
        uintptr_t slot;                  // where its return address stands; 0 for one that is in a register
    };
    std::vector<Frame> frames;  // the innermost first
    bool is_cut = true;
    size_t bytes = 0;  // that a copy needs to hold all frames
};

// Finds the frames of a stack by the unwind tables. Where they fail, as in hand-written assembly or with a
// register that is not known, it searches the stack for a return address that fits.
class Unwinder {
public:
    explicit Unwinder(AddressSpace& code) : code_(code) {}

    Stack unwind(const cpu::Registers& registers, StackMemory& memory);

private:
    struct Position {
        cpu::Registers registers;
        Stack::Frame frame;
    };
    enum class Fit { wrong, possible, certain };
    // A function, and the stack pointer in it or in its caller.
    using Activation = std::pair<uintptr_t, uintptr_t>;

    Fit fit(const Position& callee, const Position& caller);
    static Activation activation(const Position& callee, uintptr_t stack_pointer);
    std::optional<Position> follow_rule(const Position& callee, StackMemory& memory,
                                        uintptr_t frame_address = 0);
    std::optional<Position> returning_at(const Position& callee, uintptr_t slot, StackMemory& memory);
    std::optional<Position> search(const Position& callee, StackMemory& memory);
    // How many calls on the way to the thread's start do not fit. Nothing if there is no way.
    std::optional<int> count_misfits(Position position, StackMemory& memory);
    std::optional<Position> find_caller(const Position& callee, StackMemory& memory);

    AddressSpace& code_;
    uintptr_t furthest_slot_ = 0;  // of the stack in hand
    std::map<Activation, uintptr_t> searched_slots_;
    std::map<Activation, cpu::Registers> certain_callers_;
};

}  // namespace rankscope::sampling
