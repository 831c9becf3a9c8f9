#pragma once

#include <map>
#include <string>
#include <vector>

namespace rankscope::symbols {

// The ELF files in and below the directories, under any name, by their build-id in hexadecimal. Of several
// with one id, the one with most to tell is taken.
std::map<std::string, std::string> files_by_build_id(const std::vector<std::string>& directories);

}  // namespace rankscope::symbols
