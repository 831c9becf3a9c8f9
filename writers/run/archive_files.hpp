#pragma once

// What a run's directory holds once its archive is whole. OTF2 derives the first three from the name.

#include <array>

namespace rankscope::archive_files {

inline constexpr const char* name = "traces";
inline constexpr const char* anchor = "traces.otf2";
inline constexpr const char* definitions = "traces.def";
inline constexpr const char* locations = name;  // a directory
inline constexpr const char* totals = "traces.totals";

inline constexpr std::array all = {anchor, definitions, locations, totals};

}  // namespace rankscope::archive_files
