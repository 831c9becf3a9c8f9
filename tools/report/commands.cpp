#include "tools/report/commands.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "config/environment/job.hpp"
#include "tools/options/path_option.hpp"
#include "tools/report/analyse.hpp"
#include "tools/report/compare/compare.hpp"
#include "tools/report/destination.hpp"
#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/html/page.hpp"
#include "tools/report/formats/otf2/stack_archive.hpp"
#include "tools/report/formats/perfetto/perfetto.hpp"
#include "tools/report/timeline/index.hpp"
#include "tools/report/view/server.hpp"

namespace rankscope::tools {
namespace {

using namespace report;

constexpr size_t default_top = 8;
constexpr int threshold_exceeded = 3;

// CLI::Range lets "nan" through.
std::string non_negative(const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= 0 && value <= 1e9 ? "" : text + " is not a number from 0 to 1e9";
}

struct Arguments {
    std::string directory;
    std::string output;
    std::string format;
    std::string table = "profile";
    std::string tree;
    size_t top = default_top;
    PageOptions page;
    uint16_t port = 0;
    bool all = false;
    Options options;
};

void add_analysis_options(CLI::App& command, Options& options) {
    command.add_option("--from", options.from, "Begin this many seconds after the start of the trace")
        ->check(non_negative);
    command.add_option("--to", options.to, "End this many seconds after the start of the trace")
        ->check(non_negative);
    command.add_option("--phase", options.phase, "Only what lies in this phase, as the program names it")
        ->type_name("NAME");
    command.add_option("-j,--jobs", options.threads, "Threads to use (default: up to 4, or 1 under mpirun)")
        ->check(CLI::Range(1, 128));
    command
        .add_option("--memory", options.memory_mib, "MiB of working data to hold before using a scratch file")
        ->check(CLI::Range(0, 1 << 24))
        ->capture_default_str();
    as_path(command.add_option("--scratch", options.scratch, "For working data (default: $TMPDIR)"))
        ->check(CLI::ExistingDirectory);
    as_path(command.add_option("--debug-dir", options.debug_directories,
                               "Holds debug files or unstripped copies of the program"))
        ->check(CLI::ExistingDirectory)
        ->allow_extra_args(false);
}

void add_common_options(CLI::App& command, Arguments& arguments) {
    as_path(command.add_option("-o,--output", arguments.output, "Write to this file, not to stdout"))
        ->type_name("FILE");
    add_analysis_options(command, arguments.options);
}

void add_directory(CLI::App& command, Arguments& arguments) {
    as_path(command.add_option("DIR", arguments.directory, "A run's directory, or any OTF2 anchor file"))
        ->required();
}

std::string format_of(const Arguments& arguments) {
    const std::string extension = std::filesystem::path(arguments.output).extension();
    return arguments.format.empty() && !extension.empty() ? extension.substr(1) : arguments.format;
}

CLI::Option* add_top_option(CLI::App& command, size_t& top) {
    return command.add_option("--top", top, "Rows in each table of the text")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
}

CLI::Option* add_source_directories(CLI::App& command, PageOptions& page) {
    return as_path(command.add_option("--source-dir", page.source_directories,
                                      "Holds the source files, if they have moved"))
        ->check(CLI::ExistingDirectory)
        ->allow_extra_args(false);
}

void run_report(Arguments& arguments, Prepare prepare) {
    arguments.format = format_of(arguments);
    std::string page;
    if (arguments.format == "html") {
        arguments.options.detail = Detail::timeline;
        arguments.page.directory = arguments.directory;
        arguments.options.on_events = [&](const Analysis& analysis) {
            page = make_page(TimelineIndex(analysis), arguments.page);
        };
    } else if (arguments.page.with_source) {
        throw std::runtime_error("--source is for the page, as in -o report.html --source");
    }
    arguments.options.is_for_scripts = arguments.format == "json" || arguments.format == "csv";
    const Destination destination(arguments.output);
    const Prepared archive = prepare(arguments.directory, arguments.options.scratch);
    if ((archive.keeper || arguments.options.phase) && !arguments.options.alone) {
        // No other process sees a temporary archive, or the rows that tell in which phase a wait lies.
        if (this_job().rank != 0) return;
        arguments.options.alone = true;
    }
    const std::optional<Report> report = analyse(archive.path, arguments.options);
    if (!report) return;
    destination.write([&](std::ostream& out) {
        if (arguments.format == "json") return write_json(*report, out);
        if (arguments.format == "csv") return write_csv(*report, arguments.table, out);
        if (arguments.format == "html") return void(out << page);
        if (!arguments.tree.empty()) return write_tree(*report, arguments.tree == "bottom-up", out);
        arguments.all ? write_text(*report, arguments.top, out) : write_summary(*report, out);
    });
}

void add_report(CLI::App& app, Prepare prepare) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand("report", "Say where the time of a run went, and why");
    add_directory(command, *arguments);
    command.add_option("--format", arguments->format, "Default: by the extension of -o, or else text")
        ->check(CLI::IsMember({"text", "json", "csv", "html"}));
    command.add_option("--table", arguments->table, "The table that CSV holds")
        ->check(CLI::IsMember(csv_tables()))
        ->capture_default_str();
    command.add_option("--tree", arguments->tree, "As text, print the call paths instead of the summary")
        ->check(CLI::IsMember({"top-down", "bottom-up"}));
    add_source_directories(command, arguments->page)
        ->needs(command.add_flag("--source", arguments->page.with_source,
                                 "Put the text of the source files into the page"));
    command.add_flag("--all", arguments->all, "As text, print every table");
    add_top_option(command, arguments->top)->each([=](const std::string&) { arguments->all = true; });
    add_common_options(command, *arguments);
    command.add_flag("--alone", arguments->options.alone,
                     "Under mpirun, do not share the work with other processes");
    command.callback([=] { run_report(*arguments, prepare); });
}

// A run is given as its archive, or as a JSON report that was kept of it.
std::string json_report(const std::string& path, const Options& options, Prepare prepare) {
    std::ostringstream text;
    if (std::filesystem::is_regular_file(path) && !path.ends_with(".otf2")) {
        if (options.from || options.to || options.phase)
            throw std::runtime_error("--from, --to and --phase need archives, and " + path + " is none");
        text << std::ifstream(path).rdbuf();
    } else {
        const Prepared archive = prepare(path, options.scratch);
        Report report = *analyse(archive.path, options);
        report.matrix.clear();
        write_json(report, text);
    }
    return text.str();
}

void add_compare(CLI::App& app, Prepare prepare) {
    auto arguments = std::make_shared<Arguments>();
    auto comparison = std::make_shared<Comparison>(Comparison{.threshold = {}, .top = default_top});
    auto runs = std::make_shared<std::vector<std::string>>();
    arguments->options.alone = true;
    CLI::App& command =
        *app.add_subcommand("compare", "Say what changed between runs, and what does not scale");
    as_path(
        command.add_option("RUNS", *runs,
                           "Two or more directories or JSON reports. The first is compared with the others."))
        ->required()
        ->expected(2, -1);
    command.add_option("--format", arguments->format, "Default: text")
        ->check(CLI::IsMember({"text", "json"}));
    command
        .add_option("--threshold", comparison->threshold,
                    "Exit with 3 if a run takes this many percent longer than the first")
        ->check(non_negative);
    command.add_flag("--weak", comparison->weak_scaling, "The problem grows with the number of threads");
    add_top_option(command, comparison->top);
    add_common_options(command, *arguments);
    command.callback([=] {
        const Destination destination(arguments->output);
        std::vector<RunFigures> figures;
        for (const std::string& run : *runs)
            figures.emplace_back(run, json_report(run, arguments->options, prepare));
        comparison->as_json = format_of(*arguments) == "json";
        std::ostringstream text;
        const std::string failure = write_comparison(figures, *comparison, text);
        destination.write([&](std::ostream& out) { out << text.str(); });
        if (failure.empty()) return;
        std::cerr << "rankscope: " << failure << '\n';
        throw CLI::RuntimeError(threshold_exceeded);
    });
}

void export_stacks(const Arguments& arguments, Prepare prepare) {
    if (arguments.output.empty())
        throw std::runtime_error("name a directory for the archive, as in -o stacks");
    Options options = arguments.options;
    options.alone = true;
    options.on_events = [&](const Analysis& analysis) { write_stack_archive(analysis, arguments.output); };
    const Prepared archive = prepare(arguments.directory, options.scratch);
    analyse(archive.path, options);
}

void add_export(CLI::App& app, Prepare prepare) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command =
        *app.add_subcommand("export", "Write a trace that Perfetto opens, or the samples' stacks for Vampir");
    add_directory(command, *arguments);
    command
        .add_option("--format", arguments->format, "Default: pftrace if -o has that extension, or else json")
        ->check(CLI::IsMember({"pftrace", "json", "otf2"}));
    add_common_options(command, *arguments);
    command.callback([=] {
        if (arguments->options.phase)
            throw std::runtime_error("an export cannot be cut to a phase; use --from and --to");
        if (arguments->format == "otf2") return export_stacks(*arguments, prepare);
        if (arguments->output.empty() && isatty(STDOUT_FILENO) != 0)
            throw std::runtime_error("name a file for the trace, as in -o trace.pftrace");
        const std::string name = format_of(*arguments);
        const auto format =
            name == "pftrace" || name == "perfetto-trace" ? ExportFormat::native : ExportFormat::json;
        const Destination destination(arguments->output);
        Options options = arguments->options;
        options.alone = true;
        options.detail = Detail::all_messages;
        options.on_plan = [&](const Plan& plan) { check_exportable(plan, format); };
        options.on_events = [&](const Analysis& analysis) {
            destination.write([&](std::ostream& out) { write_perfetto(analysis, format, out); });
        };
        const Prepared archive = prepare(arguments->directory, options.scratch);
        analyse(archive.path, options);
    });
}

void add_view(CLI::App& app, Prepare prepare) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand("view", "Serve the report and every event of a run to a browser");
    add_directory(command, *arguments);
    command.add_option("--port", arguments->port, "Of 127.0.0.1 (default: any free one)")
        ->check(CLI::Range(0, 65535));
    add_source_directories(command, arguments->page);
    add_analysis_options(command, arguments->options);
    command.callback([=] {
        Server server(arguments->port);
        Options options = arguments->options;
        Prepared archive = prepare(arguments->directory, options.scratch);
        options.alone = true;
        options.detail = Detail::timeline;
        options.on_events = [&](const Analysis& analysis) {
            // All of it has been read, and a signal will end the server without cleaning up.
            archive.keeper.reset();
            arguments->page.directory = arguments->directory;
            server.serve(TimelineIndex(analysis), arguments->page);
        };
        analyse(archive.path, options);
    });
}

}  // namespace

void add_report_commands(CLI::App& app, Prepare prepare) {
    add_report(app, prepare);
    add_compare(app, prepare);
    add_export(app, prepare);
    add_view(app, prepare);
}

void print_report(const std::string& directory) {
    Options options;
    options.alone = true;
    options.is_for_scripts = false;
    const Report report = *analyse(directory, options);
    Destination("").write([&](std::ostream& out) { write_summary(report, out); });
}

}  // namespace rankscope::tools
