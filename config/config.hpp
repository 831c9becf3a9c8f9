#pragma once

#include <filesystem>
#include <string>

#include "config/counters.hpp"
#include "config/environment/variables.hpp"
#include "config/mpi.hpp"
#include "config/openmp.hpp"
#include "config/phases.hpp"
#include "config/recording.hpp"

namespace rankscope::config {

struct Config {
    std::string file;  // empty if there is none
    std::string text;
    std::string overrides;

    std::string output;  // empty for a fresh name
    Recording recording;
    Counters counters;
    Mpi mpi;
    OpenMp openmp;
    Phases phases;
    bool python_frames = true;
};

// The text of a TOML file. Throws Error.
std::string read_file(const std::string& path);

// Reads `file`, unless it is empty, and then `overrides`. Throws Error.
Config load(const std::string& file, const std::string& overrides);

// The config that the environment selects for a run started in `directory`. Throws Error.
Config load_for_run(const std::string& directory);
// Its last step: the environment's output takes precedence, and a relative one starts where the job did.
// Throws Error.
Config with_output_for_run(Config config, const std::filesystem::path& start_directory);

}  // namespace rankscope::config
