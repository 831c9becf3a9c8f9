#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/system/symbols/names.hpp"

namespace rankscope::symbols {

// A place in the source. What is not known is empty, or 0.
struct Frame {
    std::string function;
    std::string file;
    uint32_t line = 0;
    auto operator<=>(const Frame&) const = default;
};

// Where a separate debug file is sought. The end of a job must not wait for a debuginfod server.
enum class Search { this_host, everywhere };

// Names the code in one ELF file, from its symbols and its DWARF, or its separate debug file's.
class Module {
public:
    // A file that is gone, or has been rebuilt since `build_id` was taken, names nothing.
    Module(const std::string& path, const std::string& build_id, Search search = Search::this_host);
    Module(const Module&) = delete;
    ~Module();

    bool is_found() const;
    bool defines(std::string_view function) const;

    // The frames at an instruction: the innermost inlined function first, and at least one.
    std::vector<Frame> frames_at(uint64_t address);

    // Where the function begins that has the address, or 0 if the unwind tables do not tell.
    uint64_t function_start(uint64_t address) const;

    // The line on which the function at `address` opens. For an outlined one, that is its directive.
    Frame opening_of(uint64_t address);

private:
    struct Index;
    std::unique_ptr<Index> index_;
};

}  // namespace rankscope::symbols
