#pragma once

#include <cstdint>

namespace rankscope {

// How to get from the frame that a return address leads into to that frame's caller. It is the part of the
// unwind tables that compilers use at calls, in a form that fits one word and can be followed in nanoseconds.
class FrameRule {
public:
    // Where the caller's stack pointer (DWARF's CFA) comes from.
    enum Base : uint8_t {
        not_learnt,     // all bits are 0
        unknown,        // there are no tables, or they say something else, as for a signal's frame
        outermost,      // there is no caller
        stack_pointer,  // that plus the offset: the frame has a fixed size
        frame_pointer,  // that plus the offset
        realigned,  // the word at the frame pointer plus the offset; the frame pointer points to the caller's
        back_chain,  // the word at the stack pointer
    };

    // Reads the unwind tables, which takes about a microsecond. The two bits of `tag` are the caller's own.
    static FrameRule at(uintptr_t return_address, unsigned tag);

    explicit FrameRule(uint64_t bits) : bits_(bits) {}
    uint64_t bits() const { return bits_; }

    Base base() const { return static_cast<Base>(bits_ & 7); }
    unsigned tag() const { return bits_ >> 3 & 3; }
    // From the return address's slot; 0 if the register is unchanged.
    int64_t saved_frame_pointer() const { return get(saved_field); }
    // From the caller's stack pointer.
    int64_t return_slot() const { return get(return_field); }
    int64_t offset() const { return get(offset_field); }

private:
    // A signed number of words. GCC's code for bit-fields would take as long as the rest of a step.
    struct Field {
        unsigned first_bit;
        unsigned width;
    };
    static constexpr Field saved_field{5, 7}, return_field{12, 24}, offset_field{36, 28};
    static constexpr int64_t word = sizeof(uintptr_t);

    int64_t get(Field field) const {
        return (static_cast<int64_t>(bits_ << (64 - field.first_bit - field.width)) >> (64 - field.width)) *
               word;
    }
    // False if the value does not fit.
    bool set(Field field, int64_t bytes) {
        bits_ |=
            static_cast<uint64_t>(bytes / word) << (64 - field.width) >> (64 - field.first_bit - field.width);
        return get(field) == bytes;
    }

    uint64_t bits_;
};

}  // namespace rankscope
