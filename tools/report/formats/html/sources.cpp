#include "tools/report/formats/html/sources.hpp"

#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "tools/report/analysis/samples.hpp"
#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t most_bytes = 4 << 20;

// An archive from someone else may name any file, such as a private key.
bool is_source_code(const fs::path& path) {
    constexpr std::string_view known =
        " .c .cc .cp .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .txx .cu .cuh .hip .f "
        ".for .ftn .fpp .fypp .f77 .f90 .f95 .f03 .f08 .py .pyx .jl .rs .s ";
    std::string extension = path.extension();
    for (char& letter : extension)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension.find(' ') == std::string::npos && known.find(' ' + extension + ' ') != std::string::npos;
}

// In a tree that was moved, only the end of the path is the same. The longest end that exists wins.
fs::path locate(const fs::path& named, const std::vector<std::string>& directories) {
    std::vector<fs::path> parts;
    for (const fs::path& part : named.lexically_normal().relative_path()) {
        if (part != "..") parts.push_back(part);
    }
    for (auto first = parts.begin(); first != parts.end(); ++first) {
        for (const std::string& directory : directories) {
            fs::path path = std::accumulate(first, parts.end(), fs::path(directory), std::divides());
            if (std::error_code failure; fs::exists(path, failure)) return path;
        }
    }
    return named;
}

std::vector<double> time_by_innermost_frame(const Analysis& analysis) {
    std::vector<double> times(analysis.report.sampling.frames.size());
    for (uint32_t location = 0; location < analysis.maps.size() && !times.empty(); ++location) {
        for_each_sample(analysis.tables, analysis.maps, analysis.report, location, [&](const Sample& sample) {
            if (sample.frame != none && !sample.in_runtime) times[sample.frame] += sample.seconds;
        });
    }
    return times;
}

Json problem(const char* text) {
    return {{"problem", text}};
}

}  // namespace

Sources::Sources(const Analysis& analysis, std::vector<std::string> directories)
    : directories_(std::move(directories)) {
    const Report& report = analysis.report;
    std::error_code failure;
    archive_written_ = fs::last_write_time(report.definitions.anchor, failure);
    std::map<std::string, File> by_path;
    const auto add = [&](const Place& place, Measure measure, double time) {
        if (place.file.empty() || place.line == 0) return;
        File& file = by_path[place.file];
        if (time == 0) return;
        file.time += time;
        file.lines[place.line][measure] += time;
    };
    for (const Site& site : report.definitions.sites) add(site.place, own, 0);
    for (const Row& row : report.call_sites) {
        add(row.at.place, in_calls, row.exclusive);
        add(row.at.place, waiting, row.waiting);
    }
    for (const HotFunction& function : report.functions) {
        for (const auto& [place, time] : function.lines) add(place, own, time);
    }
    const std::vector<StackFrame>& frames = report.sampling.frames;
    const std::vector<double> times = time_by_innermost_frame(analysis);
    for (uint32_t innermost = 0; innermost < frames.size(); ++innermost) {
        // In a recursion, a line counts once.
        std::set<std::pair<uint32_t, std::string_view>> seen;
        for (uint32_t frame = innermost; frame != none && times[innermost] > 0;
             frame = frames[frame].caller) {
            const Place& place = report.definitions.sites[frames[frame].site].place;
            if (seen.emplace(place.line, place.file).second) add(place, inclusive, times[innermost]);
        }
    }
    for (auto& [path, file] : by_path) files_.emplace_back(std::move(file)).path = path;
    keep_largest(files_, &File::time);
}

Json Sources::describe(size_t file) const {
    Json lines = Json::array();
    for (const auto& [line, time] : files_[file].lines)
        lines.push_back({line, time[own], time[inclusive], time[in_calls], time[waiting]});
    return {{"path", files_[file].path}, {"lines", std::move(lines)}};
}

Json Sources::read(size_t file) const {
    std::error_code failure;
    const fs::path path = fs::canonical(locate(files_[file].path, directories_), failure);
    if (failure)
        return problem(
            "It was not found. If the sources have moved, name their directory with --source-dir.");
    if (!fs::is_regular_file(path, failure) || !is_source_code(path))
        return problem("It is not shown, because it is not a file with the extension of source code.");
    if (fs::file_size(path, failure) > most_bytes)
        return problem("It is not shown, because it is over 4 MiB.");
    std::ifstream in(path);
    if (!in) return problem("The file cannot be read.");
    std::ostringstream text;
    text << in.rdbuf();
    return {{"text", text.str()}, {"is_newer", fs::last_write_time(path, failure) > archive_written_}};
}

}  // namespace rankscope::report
