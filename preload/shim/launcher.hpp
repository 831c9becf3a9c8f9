#pragma once

namespace rankscope::shim {

// Whether the process's command line has this word, alone or before a "=".
bool has_argument(const char* wanted);

bool is_launcher();

// Names the run, and arranges for ranks on other hosts to get the shim and the same settings.
void prepare_launch(const char* shim_path);

// In a rank on another host, restores the variables that were forwarded under other names.
void take_forwarded_variables();

}  // namespace rankscope::shim
