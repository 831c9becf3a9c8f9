#include "config/config.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace rankscope::config {
namespace {

constexpr size_t largest_file = 64 * 1024;

std::string read_file(const std::string& path) {
    std::string text(largest_file + 1, '\0');
    FILE* file = std::fopen(path.c_str(), "rbe");
    if (file != nullptr) text.resize(std::fread(text.data(), 1, text.size(), file));
    const int error = file == nullptr || std::ferror(file) != 0 ? errno : 0;
    if (file != nullptr) std::fclose(file);
    if (error != 0) throw Error(path, std::string("cannot read the config: ") + std::strerror(error));
    if (text.size() > largest_file) throw Error(path, "a config may be at most 64 KiB");
    return text;
}

void apply(const std::string& text, const std::string& origin, Config& config) {
    Table::parse(text, origin, [&](Table root) {
        if (auto output = root.text("output")) config.output = output->value;
        read(root.table("counters"), config.counters);
        read(root.table("mpi"), config.mpi);
        read(root.table("openmp"), config.openmp);
    });
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

Config load(const std::string& file, const std::string& overrides) {
    Config config;
    config.file = file;
    config.overrides = overrides;
    if (!file.empty()) {
        config.text = read_file(file);
        apply(config.text, file, config);
    }
    apply(overrides, "--set", config);
    return config;
}

Config load_for_run(const std::string& directory) {
    const std::filesystem::path base = directory;
    const std::string named = variable(file_variable);
    const std::filesystem::path file = base / (named.empty() ? "rankscope.toml" : named);
    std::error_code ignored;
    const bool wanted = !named.empty() || exists(symlink_status(file, ignored));

    Config config = load(wanted ? file.string() : "", variable(overrides_variable));
    if (const std::string output = variable(output_variable); !output.empty()) config.output = output;
    if (!config.output.empty()) config.output = base / config.output;
    return config;
}

}  // namespace rankscope::config
