#pragma once

#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "config/basics/launcher_rank.hpp"

namespace rankscope::shim {

// For what all ranks would say alike, before they have a directory to agree in.
[[gnu::format(printf, 1, 2)]] inline void say_on_rank_0(const char* format, ...) {
    if (launcher_rank() != 0) return;
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "rankscope: %s\n", text);
}

}  // namespace rankscope::shim
