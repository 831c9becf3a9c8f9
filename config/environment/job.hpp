#pragma once

#include <string>

namespace rankscope {

// From the launcher's environment: equal in all processes of one job, and in no other job.
std::string job_identity();

}  // namespace rankscope
