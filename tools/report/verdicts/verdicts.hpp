#pragma once

#include "tools/report/verdicts/subjects.hpp"

namespace rankscope::report {

// Says what bounds the costliest computation. There are none where no hardware event was counted.
Verdicts make_verdicts(const Tables& tables, const RowMaps& maps, const Report& report);

}  // namespace rankscope::report
