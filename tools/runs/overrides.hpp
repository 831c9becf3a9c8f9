#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rankscope::tools {

// The TOML lines for -e and --set. Of two settings of one key, the later holds.
std::string overrides(const std::optional<std::vector<std::string>>& events,
                      const std::vector<std::string>& settings);

}  // namespace rankscope::tools
