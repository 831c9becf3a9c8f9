#pragma once

#include "tools/report/verdicts/subjects.hpp"

namespace rankscope::report {

// Why the slowest rank took longer than a typical one. Nothing if it hardly did, or the counters do not tell.
std::optional<RankDifference> compare_ranks(const Report& report, const Subject& subject);

}  // namespace rankscope::report
