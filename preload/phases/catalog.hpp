#pragma once

// The phases that the process has named so far. Their number is limited, so that names such as "step 123456"
// cannot use up memory.

#include "preload/runtime/thread.hpp"

namespace rankscope::phases {

inline constexpr size_t most_names = 5000;
inline constexpr size_t longest_name = 1000;  // in bytes; the rest is cut off
inline constexpr const char* further_names = "(other phases)";

struct Name {
    uint64_t hash;
    std::string text;  // valid UTF-8 without control characters
};

// A name within one enclosing phase. It is never destroyed.
struct Phase {
    const Name* name;
    Region region;
    uint32_t site;
};

// These two give null if recording has stopped. `enclosing` is null for an outermost phase.
const Phase* phase_named(Thread& thread, const char* name, const Phase* enclosing);
const Phase* same_phase_within(Thread& thread, const Phase& phase, const Phase* enclosing);

}  // namespace rankscope::phases
