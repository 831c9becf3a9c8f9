#pragma once

#include <string>

namespace rankscope::counters {

// As in "GenuineIntel-6-8F" (vendor, family, model) or "0x41-0xd4f" (implementer, part).
std::string cpu_id();
// On Arm, as in "-r0p3", since errata change what some events count. Empty elsewhere.
std::string cpu_revision();

}  // namespace rankscope::counters
