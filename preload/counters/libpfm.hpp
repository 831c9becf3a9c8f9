#pragma once

#include <functional>
#include <optional>

#include "preload/counters/event.hpp"

namespace rankscope::counters::libpfm {

// Nothing if no table of libpfm4 has the event. Throws BadName for wrong masks and modifiers.
std::optional<Event> find(const std::string& name);

// The event names of every CPU that libpfm4 knows.
std::vector<std::string> all_names();

}  // namespace rankscope::counters::libpfm
