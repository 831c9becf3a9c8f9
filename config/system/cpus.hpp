#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace rankscope {

// The CPUs that a thread may run on; by default, the calling one.
std::vector<uint32_t> allowed_cpus(pid_t thread = 0);

}  // namespace rankscope
