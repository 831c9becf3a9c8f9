#pragma once

// What the fuzzers share. They work in a directory that fuzz.py has prepared, with the runs in `runs`.

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "tests/fuzz/input.hpp"

// Each target defines this. It may refuse its input by a runtime_error, as the product does with a message of
// its own. Any other exception is a fault.
void fuzz(std::string_view input);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
    fuzz({reinterpret_cast<const char*>(data), size});
    return 0;
} catch (const std::runtime_error&) {
    return 0;
}
