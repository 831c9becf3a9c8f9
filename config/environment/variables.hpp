#pragma once

// The environment variables through which a run is set up.

#include <cstddef>
#include <cstdlib>

namespace rankscope {

inline constexpr const char* config_variable = "RANKSCOPE_CONFIG";
inline constexpr const char* output_variable = "RANKSCOPE_OUTPUT";
// TOML lines that override the config's. `rankscope run` passes -e and --set this way.
inline constexpr const char* overrides_variable = "RANKSCOPE_SET";
// Set by `rankscope run`, and written into the run's directory, so that it can find that again.
inline constexpr const char* tag_variable = "RANKSCOPE_TAG";

// These are set by the shim in a launcher, for the processes that it starts.
inline constexpr const char* run_variable = "RANKSCOPE_RUN";
inline constexpr const char* start_directory_variable = "RANKSCOPE_START_DIRECTORY";
// The config's name, a newline and its text, for hosts that cannot see the file.
inline constexpr const char* config_copy_variable = "RANKSCOPE_CONFIG_COPY";

inline constexpr const char* default_config_name = "rankscope.toml";
inline constexpr size_t largest_config = 64 * 1024;

// A variable that is empty counts as one that is not set.
inline const char* environment_value(const char* name, const char* otherwise = "") {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace rankscope
