#include "tools/counters/commands.hpp"

#include <CLI/CLI.hpp>

#include "tools/counters/catalog.hpp"
#include "tools/counters/ceilings.hpp"
#include "tools/counters/groups.hpp"
#include "tools/counters/trial.hpp"
#include "tools/counters/verify.hpp"
#include "tools/options/path_option.hpp"

namespace rankscope::tools {
namespace {

struct Arguments {
    std::string config_file;
    std::vector<std::string> words;
    std::string cpu;
    std::string directory = ".";
    bool all = false;

    // What a run started here would use, unless a file is named.
    config::Config config() const {
        return config_file.empty() ? config::load_for_run(".") : config::load(config_file, "");
    }

    config::Counters counters_named() const {
        config::Counters counters = config().counters;
        if (words.empty()) return counters;
        counters.derived.clear();
        counters.events.emplace();
        for (const std::string& word : words) counters.events->push_back({word, "command line"});
        return counters;
    }
};

void fail_unless(bool good) {
    if (!good) throw CLI::RuntimeError(1);
}

}  // namespace

void add_counter_commands(CLI::App& app) {
    const auto given = std::make_shared<Arguments>();
    CLI::App* events = app.add_subcommand("events", "List, explain, group and verify counter events");
    events->require_subcommand(0, 1);
    events->callback([=] {
        if (events->get_subcommands().empty()) list_events(given->config().counters, {}, false);
    });
    const auto add = [&](const char* name, const char* purpose) {
        CLI::App* command = events->add_subcommand(name, purpose);
        as_path(command->add_option("-c,--config", given->config_file,
                                    "The config; by default, that of a run here"));
        return command;
    };

    CLI::App* list = add("list", "List the events that this machine can count")->alias("search");
    list->add_option("word", given->words, "Only events with all these words in their name or description");
    list->add_flag("--all", given->all, "Also those that it cannot count");
    list->callback([=] { fail_unless(list_events(given->config().counters, given->words, given->all)); });

    CLI::App* explain =
        add("explain", "Show what events, presets or sets mean, down to their perf_event_attr");
    explain->add_option("event", given->words)->required();
    explain->add_option("--cpu", given->cpu, "Use the presets of another CPU, such as GenuineIntel-6-8F");
    explain->callback([=] { explain_events(given->counters_named(), given->cpu); });

    CLI::App* groups = add("groups", "Show how events would be grouped, and which ones conflict");
    groups->add_option("event", given->words, "By default, those of the config");
    groups->callback([=] { show_groups(given->counters_named()); });

    add("verify", "Compare counters with small loops of known count")->callback([=] {
        fail_unless(verify_counters(given->config().counters));
    });

    CLI::App* ceilings =
        app.add_subcommand("ceilings", "Measure this node's peak flop rate and bandwidth, for the roofline");
    as_path(
        ceilings->add_option("directory", given->directory,
                             "Where to keep them: a run's directory, or the one that holds it (default .)"));
    ceilings->callback([=] { measure_ceilings(given->directory); });

    CLI::App* check =
        app.add_subcommand("check", "Try a config on this machine; use mpirun or srun for a node");
    as_path(check->add_option("config", given->config_file, "By default, that of a run here"));
    check->callback([=] { fail_unless(check_config(given->config())); });
}

}  // namespace rankscope::tools
