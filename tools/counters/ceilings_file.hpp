#pragma once

namespace rankscope::tools {

// What `rankscope ceilings` writes and the report reads: a JSON object with `host`, `cpu` and `threads`, and
// with the figures of one thread `alone` and of all threads `together`: `gflops`, `gflops_single`,
// `gflops_scalar` and `gb_per_s`.
inline constexpr const char* ceilings_file = "rankscope-ceilings.json";

}  // namespace rankscope::tools
