#pragma once

// How the archive puts things into words.

#include <nlohmann/json_fwd.hpp>

#include "writers/journal/definitions.hpp"

namespace rankscope::otf2 {

// A location's number in the archive. The master, which started MPI, changes places with location 0.
uint32_t thread_number(const std::vector<journal::LocationDefinition>& locations, uint32_t id);

// The workers of a nested team are named after the thread that forked it, as in "OMP thread 1.2".
std::string thread_name(const std::vector<journal::LocationDefinition>& locations, uint32_t id);

// Writes ascending numbers as in "2,5-7".
std::string as_ranges(const std::vector<uint32_t>& numbers);

// Bytes that are not UTF-8 are replaced.
std::string as_text(const nlohmann::json& value);

}  // namespace rankscope::otf2
