#pragma once

#include <filesystem>
#include <optional>

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// It does not exist if the archive packs several locations into one file.
std::filesystem::path event_file(const Definitions& definitions, uint64_t location);

// How many events a location's file should hold, by the header of its last chunk. The OTF2 library writes
// that, whereas the count in the location's definition is the tracer's own, and APEX's is wrong.
std::optional<uint64_t> events_in_file(const Definitions& definitions, uint64_t location);

}  // namespace rankscope::report
