#pragma once

// How modules and addresses are spelt, in the traced process and after it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <string>

namespace rankscope::symbols {

inline std::string build_id_text(const void* bits, size_t size) {
    return fmt::format("{:02x}", fmt::join(std::span(static_cast<const uint8_t*>(bits), size), ""));
}

inline std::string file_name(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

// As in "libsolver.so+0x1a2b", for code without a symbol.
inline std::string address_name(const std::string& module_path, uint64_t offset) {
    return fmt::format("{}{}{:#x}", file_name(module_path), module_path.empty() ? "" : "+", offset);
}

inline std::string line_name(const std::string& file, uint32_t line) {
    return fmt::format("{}:{}", file_name(file), line);
}

// A function of a script stands as a module of its own. Its path is the script's, its build-id is this prefix
// and the function's name, and its offsets are lines.
inline constexpr const char* script_prefix = "python:";

// An OpenMP construct is called "NAME @PLACE", where the place is a line or an address. " in FUNCTION" may
// follow.
inline constexpr const char* before_place = " @";
inline constexpr const char* before_function = " in ";

}  // namespace rankscope::symbols
