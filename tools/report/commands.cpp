#include "tools/report/commands.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "tools/report/analysis.hpp"
#include "tools/report/output/formats.hpp"

namespace rankscope::tools {
namespace {

using namespace report;
using Prepare = std::function<void(const std::string&)>;

constexpr size_t default_top = 8;

struct Arguments {
    std::string directory;
    std::string output;
    std::string format;
    size_t top = default_top;
    Options options;
};

// Refuses a path that cannot be written before the analysis, and spares an existing file until after it.
class Destination {
public:
    explicit Destination(std::string path) : path_(path == "-" ? "" : std::move(path)) {
        if (path_.empty()) return;
        const std::filesystem::path parent = std::filesystem::absolute(path_).parent_path();
        if (access(std::filesystem::exists(path_) ? path_.c_str() : parent.c_str(), W_OK) != 0) refuse();
    }

    void write(const std::function<void(std::ostream&)>& content) const {
        std::ofstream file;
        if (!path_.empty()) file.open(path_, std::ios::binary);
        std::ostream& out = path_.empty() ? std::cout : file;
        if (out) content(out);
        if (!out.flush()) refuse();
    }

private:
    [[noreturn]] void refuse() const {
        throw std::system_error(errno, std::generic_category(),
                                "cannot write " + (path_.empty() ? "the output" : path_));
    }

    std::string path_;
};

void add_common_options(CLI::App& command, Arguments& arguments) {
    Options& options = arguments.options;
    command.add_option("-o,--output", arguments.output, "Write to this file, not to stdout")
        ->type_name("FILE");
    const CLI::Range seconds(0.0, 1e9);
    command.add_option("--from", options.from, "Begin this many seconds after the start of the trace")
        ->check(seconds);
    command.add_option("--to", options.to, "End this many seconds after the start of the trace")
        ->check(seconds);
    command.add_option("-j,--jobs", options.threads, "Threads to use (default: up to 4, or 1 under mpirun)")
        ->check(CLI::Range(1, 128));
    command
        .add_option("--memory", options.memory_mib, "MiB of working data to hold before using a scratch file")
        ->check(CLI::Range(0, 1 << 24))
        ->capture_default_str();
    command
        .add_option("--scratch", options.scratch, "For working data (default: $TMPDIR, or . under mpirun)")
        ->check(CLI::ExistingDirectory);
}

void run_report(Arguments& arguments, const Prepare& prepare) {
    if (arguments.format.empty()) {
        const std::string extension = std::filesystem::path(arguments.output).extension();
        arguments.format = extension.empty() ? "" : extension.substr(1);
    }
    const Destination destination(arguments.output);
    prepare(arguments.directory);
    const std::optional<Report> report = analyse(arguments.directory, arguments.options);
    if (!report) return;
    destination.write([&](std::ostream& out) {
        if (arguments.format == "json") return write_json(*report, out);
        write_text(*report, arguments.top, out);
    });
}

void add_report(CLI::App& app, const Prepare& prepare) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand("report", "Say where the time of a run went, and why");
    command.add_option("DIR", arguments->directory, "A run's directory, or any OTF2 anchor file")->required();
    command.add_option("--format", arguments->format, "Default: by the extension of -o, or else text")
        ->check(CLI::IsMember({"text", "json"}));
    command.add_option("--top", arguments->top, "Rows in each table of the text")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
    add_common_options(command, *arguments);
    command.add_flag("--alone", arguments->options.alone,
                     "Under mpirun, do not share the work with other processes");
    command.callback([=] { run_report(*arguments, prepare); });
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): callers pass a temporary
void add_report_commands(CLI::App& app, std::function<void(const std::string& directory)> prepare) {
    add_report(app, prepare);
}

void print_report(const std::string& directory) {
    Options options;
    options.alone = true;
    const Report report = *analyse(directory, options);
    Destination("").write([&](std::ostream& out) { write_text(report, default_top, out); });
}

}  // namespace rankscope::tools
