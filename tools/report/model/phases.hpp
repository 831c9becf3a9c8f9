#pragma once

#include "tools/report/model/definitions.hpp"

// The phases that a program has named. Each is one region. It has a site for each way in which it lies in
// others, and that site's callers are those others.
namespace rankscope::report {

// The regions of the phase at `site` and of those around it, each once, the innermost first. Empty for
// `none`.
std::vector<uint32_t> phases_at(const Definitions& definitions, uint32_t site);

// The region of the phase with this name. If there is none, the error says which there are.
uint32_t find_phase(const Definitions& definitions, const std::string& name);

}  // namespace rankscope::report
