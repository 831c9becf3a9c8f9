#include "config/config.hpp"

#include <cstdio>
#include <cstring>
#include <filesystem>

#include "config/path.hpp"

namespace rankscope::config {
namespace {

namespace fs = std::filesystem;

std::string path_in(const char* variable, const fs::path& base) {
    return expand_path({environment_value(variable), variable}, Source::shell, base);
}

Config parse(const std::string& file, const std::string& text, const std::string& overrides,
             const fs::path& base) {
    Config config;
    config.file = file;
    config.text = text;
    config.overrides = overrides;
    // Only the output that holds is expanded: another may name a variable that is not set here.
    std::pair<Text, Source> output;
    const auto apply = [&](const std::string& lines, const std::string& origin, Source source) {
        Table::parse(lines, origin, [&](Table root) {
            if (auto path = root.text("output")) output = {*path, source};
            read(root, config.recording);
            read(root.table("counters"), config.counters);
            read(root.table("mpi"), config.mpi);
            read(root.table("openmp"), config.openmp);
            read(root.table("phases"), config.phases);
            assign(config.python_frames, root.table("python").boolean("frames"));
        });
    };
    apply(text, file, Source::file);
    apply(overrides, "--set", Source::shell);
    if (*environment_value(output_variable) == '\0')
        config.output = expand_path(output.first, output.second, base);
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
    return parse(file, file.empty() ? "" : read_file(file), overrides, ".");
}

Config load_for_run(const std::string& directory) {
    const fs::path base = directory;
    const bool is_named = *environment_value(config_variable) != '\0';
    const std::string name = is_named ? path_in(config_variable, base) : default_config_name;
    const std::string overrides = environment_value(overrides_variable);
    const std::string copy = environment_value(config_copy_variable);
    std::error_code ignored;
    const bool is_here = exists(symlink_status(base / name, ignored));

    const bool takes_copy = !is_here && copy.starts_with(name + "\n");
    const std::string file = takes_copy || is_here || is_named ? base / name : "";
    const std::string text = takes_copy ? copy.substr(name.size() + 1) : file.empty() ? "" : read_file(file);
    return with_output_for_run(parse(file, text, overrides, base), base);
}

Config with_output_for_run(Config config, const fs::path& start_directory) {
    if (*environment_value(output_variable) != '\0')
        config.output = path_in(output_variable, start_directory);
    if (!config.output.empty()) config.output = start_directory / config.output;
    return config;
}

}  // namespace rankscope::config
