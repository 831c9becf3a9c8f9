#pragma once

#include "preload/counters/event.hpp"

namespace rankscope::counters {

// The privilege levels that a name asks for: u, k and h, alone, run together, or with =0 or =1.
class Levels {
public:
    // Removes the qualifiers from `name`. Throws BadName if they leave nothing to count.
    explicit Levels(std::string& name);

    // Marks the event unavailable if the kernel would ignore them.
    void apply_to(Event& event) const;

private:
    bool take(const std::string& qualifier);
    bool counts(char level) const;

    std::string wanted_;
    std::string unwanted_;
};

// The levels that the kernel is told to count, as in "user+kernel".
std::string counted_levels(const Event& event);

}  // namespace rankscope::counters
