#pragma once

#include "config/config.hpp"

namespace rankscope {

// The run's config, read on first use. A malformed one stops the job.
const config::Config& settings();

// For a fault in the config. It returns if the application has already been working for a while.
void stop_job(const config::Error& error);

}  // namespace rankscope
