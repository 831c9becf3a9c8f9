#pragma once

#include <string_view>

namespace rankscope {

// One line on stderr, in one write, so that lines of different ranks do not mix.
void say(std::string_view text) noexcept;

// For a process that may have no run directory. Of the ranks that have one cause, the first speaks. The cause
// is the text itself, unless one is given.
void say_once_per_job(std::string_view text, std::string_view cause = {});

}  // namespace rankscope
