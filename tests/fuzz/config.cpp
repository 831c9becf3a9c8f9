// The config with its formulas, ranges and paths, and the options that override it.

#include "config/config.hpp"

#include "tests/fuzz/target.hpp"
#include "tools/runs/overrides.hpp"

// A line for -e, a line for --set, and the file.
void fuzz(std::string_view input) {
    std::optional<std::vector<std::string>> events;
    std::vector<std::string> settings;
    if (const std::string line = take_until(input, '\n'); !line.empty()) events = {line};
    if (const std::string line = take_until(input, '\n'); !line.empty()) settings = {line};
    write_file("rankscope.toml", input);
    const auto config =
        rankscope::config::load("rankscope.toml", rankscope::tools::overrides(events, settings));
    config.mpi.records("MPI_Send", rankscope::config::Mpi::Group::point_to_point);
}
