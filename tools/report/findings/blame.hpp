#pragma once

#include "tools/report/model/report.hpp"

// Which functions a finding names. They are named only on evidence: a wrong one is worse than none.
namespace rankscope::report {

// Adds the functions in which the culprit spends more than the `waiters` do, over the whole section that has
// the finding's cause. `waiters` are locations, with the time that each lost.
void name_extra_functions(const Report& report, const std::vector<uint32_t>& sections,
                          std::vector<Share> waiters, Finding& finding);

// Adds the functions that take up the finding's cause, a stretch that only master threads run.
void name_serial_functions(const Report& report, Finding& finding);

}  // namespace rankscope::report
