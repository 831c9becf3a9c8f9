#pragma once

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// The report knows a function by its name, and many scripts have a `run` or a `<module>`. Where a name is
// shared, this adds the file to it, as in "run [solid.py]". `is_in_script` has an entry for each site.
void tell_script_functions_apart(std::vector<Site>& sites, const std::vector<bool>& is_in_script);

}  // namespace rankscope::report
