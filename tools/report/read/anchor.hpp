#pragma once

#include <filesystem>
#include <string>

namespace rankscope::report {

// The anchor file of the archive that the user has named by it, or by its directory.
std::string find_anchor(const std::filesystem::path& path);

// The OTF2 library trusts this count. A damaged one makes it run for many seconds, or overrun its memory.
// Other faults of the file are left for the library to name.
void check_count_of_properties(const std::string& anchor);

}  // namespace rankscope::report
