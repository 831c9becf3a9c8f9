#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rankscope::config {

// The candidate that `typed` is most likely a misspelling of, if any is near. Letter case is ignored.
std::optional<std::string> likely_intended(std::string_view typed,
                                           const std::vector<std::string>& candidates);

}  // namespace rankscope::config
