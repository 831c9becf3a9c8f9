#include "config/config.hpp"

#include <cstdio>
#include <cstring>
#include <filesystem>

namespace rankscope::config {
namespace {

void apply(const std::string& text, const std::string& origin, Config& config) {
    Table::parse(text, origin, [&](Table root) {
        if (auto output = root.text("output")) config.output = output->value;
        read(root, config.recording);
        read(root.table("counters"), config.counters);
        read(root.table("mpi"), config.mpi);
        read(root.table("openmp"), config.openmp);
    });
}

Config parse(const std::string& file, const std::string& text, const std::string& overrides) {
    Config config;
    config.file = file;
    config.text = text;
    config.overrides = overrides;
    apply(text, file, config);
    apply(overrides, "--set", config);
    return config;
}

}  // namespace

std::string read_file(const std::string& path) {
    std::string text(largest_config + 1, '\0');
    FILE* file = std::fopen(path.c_str(), "rbe");
    if (file != nullptr) text.resize(std::fread(text.data(), 1, text.size(), file));
    const int error = file == nullptr || std::ferror(file) != 0 ? errno : 0;
    if (file != nullptr) std::fclose(file);
    if (error != 0) throw Error(path, std::string("cannot read the config: ") + std::strerror(error));
    if (text.size() > largest_config) throw Error(path, "a config may be at most 64 KiB");
    return text;
}

Config load(const std::string& file, const std::string& overrides) {
    return parse(file, file.empty() ? "" : read_file(file), overrides);
}

Config load_for_run(const std::string& directory) {
    const std::filesystem::path base = directory;
    const bool is_named = *environment_value(config_variable) != '\0';
    const std::string name = environment_value(config_variable, default_config_name);
    const std::string overrides = environment_value(overrides_variable);
    const std::string copy = environment_value(config_copy_variable);
    std::error_code ignored;
    const bool is_here = exists(symlink_status(base / name, ignored));

    Config config = !is_here && copy.starts_with(name + "\n")
                        ? parse(base / name, copy.substr(name.size() + 1), overrides)
                        : load(is_here || is_named ? base / name : "", overrides);
    return with_output_for_run(std::move(config), base);
}

Config with_output_for_run(Config config, const std::filesystem::path& start_directory) {
    if (const char* output = environment_value(output_variable, nullptr)) config.output = output;
    if (!config.output.empty()) config.output = start_directory / config.output;
    return config;
}

}  // namespace rankscope::config
