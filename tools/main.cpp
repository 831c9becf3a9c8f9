#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "tools/report/commands.hpp"

int main(int argc, char** argv) try {
    CLI::App app("Traces MPI and OpenMP programs, and says why they are slow.", "rankscope");
    app.set_version_flag("--version", "rankscope " RANKSCOPE_VERSION);
    app.require_subcommand(1);
    rankscope::tools::add_report_commands(app, [](const std::string&) {});
    CLI11_PARSE(app, argc, argv);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "rankscope: %s\n", error.what());
    return 1;
}
