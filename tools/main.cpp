#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "tools/counters/commands.hpp"
#include "tools/report/commands.hpp"
#include "tools/runs/commands.hpp"
#include "tools/runs/recover.hpp"

int main(int argc, char** argv) try {
    CLI::App app("Traces MPI and OpenMP programs, and says why they are slow.", "rankscope");
    app.set_version_flag("--version", "rankscope " RANKSCOPE_VERSION);
    app.require_subcommand(1);
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    const bool runs_a_command = argc > 1 && argv[1] == std::string_view("run");
    rankscope::tools::add_run_commands(app, {dashes, argv + argc});
    rankscope::tools::add_report_commands(app, rankscope::tools::recover_if_needed);
    rankscope::tools::add_counter_commands(app);
    CLI11_PARSE(app, runs_a_command ? static_cast<int>(dashes - argv) : argc, argv);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "rankscope: %s\n", error.what());
    return 1;
}
