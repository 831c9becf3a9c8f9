#pragma once

#include <optional>

#include "preload/counters/pmus.hpp"

namespace rankscope::counters::libpfm {

// Nothing if no table of libpfm4 has the event, and an unavailable one if only other CPUs' tables do.
// Throws BadName for wrong masks and modifiers.
std::optional<Event> find(const std::string& name, const Pmus& pmus);

// This machine's events, once for each of their masks.
std::vector<CatalogEntry> catalog();

// The event names of every CPU that libpfm4 knows, this one's first.
std::vector<std::string> all_names();

// Whether libpfm4 has a table for this CPU.
bool knows_this_cpu();

}  // namespace rankscope::counters::libpfm
