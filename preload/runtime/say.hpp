#pragma once

#include <string_view>

namespace rankscope {

// One line on stderr, in one write, so that lines of different ranks do not mix.
void say(std::string_view text) noexcept;

}  // namespace rankscope
