#include "tools/runs/commands.hpp"

#include <CLI/CLI.hpp>

#include "tools/options/path_option.hpp"
#include "tools/runs/recover.hpp"
#include "tools/runs/run.hpp"
#include "tools/runs/status.hpp"

namespace rankscope::tools {
namespace {

const CLI::Option* add_directory(CLI::App* command) {
    return as_path(command->add_option("DIR", "The run's directory"))->required();
}

void add_recover(CLI::App& app) {
    CLI::App* command = app.add_subcommand("recover", "Make an archive of what a dead run left");
    const CLI::Option* directory = add_directory(command);
    const auto others = std::make_shared<std::vector<std::string>>();
    as_path(
        command->add_option("OTHER", *others, "Directories with other ranks of the job, to move into DIR"));
    command->callback([=] { recover(directory->as<std::string>(), *others); });
}

void add_status(CLI::App& app) {
    CLI::App* command = app.add_subcommand("status", "Show where each rank of a live or dead run is");
    const CLI::Option* directory = add_directory(command);
    command->callback([=] { print_status(directory->as<std::string>()); });
}

}  // namespace

void add_run_commands(CLI::App& app, const std::vector<std::string>& verbatim) {
    const auto options = std::make_shared<RunOptions>();
    CLI::App* command = app.add_subcommand("run", "Trace a command, and print its report");
    as_path(command->add_option("-c,--config", options->config, "The config, instead of ./rankscope.toml"))
        ->type_name("FILE");
    as_path(command->add_option("-o,--output", options->output, "Where the archive goes"))->type_name("DIR");
    const CLI::Option* events =
        command->add_option("-e,--events", "The counters, separated by commas; '' for none")
            ->type_name("EVENTS")
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command->add_option("--set", options->settings, "Override a key of the config")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command->add_flag("--no-report", options->no_report, "Print no report");
    command->prefix_command();
    command->footer("The command follows '--', as in: rankscope run -- mpirun -n 4 ./app");
    command->callback([=] {
        std::vector<std::string>& words = options->command = command->remaining();
        if (!words.empty() && words[0].starts_with('-')) throw CLI::ExtrasError("run", words);
        words.insert(words.end(), verbatim.begin() + (words.empty() && !verbatim.empty() ? 1 : 0),
                     verbatim.end());
        if (events->count() > 0) options->events = events->results();
        if (const int status = run(*options); status != 0) throw CLI::RuntimeError(status);
    });

    add_recover(app);
    add_status(app);
}

}  // namespace rankscope::tools
