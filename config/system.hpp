#pragma once

// Where rankscope is installed, and where it may run.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace rankscope {

std::filesystem::path installation_prefix();

// The CPUs that a thread may run on; by default, the calling one.
std::vector<uint32_t> allowed_cpus(pid_t thread = 0);

}  // namespace rankscope
