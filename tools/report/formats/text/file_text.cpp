#include "tools/report/formats/text/file_text.hpp"

#include <fmt/format.h>

#include <span>

#include "tools/report/model/words.hpp"

namespace rankscope::report {

void write_files(const Report& report, size_t top, Terminal& terminal) {
    if (report.files.empty()) return;
    const auto unless_zero = [](uint64_t bytes) { return bytes > 0 ? words::bytes(bytes) : ""; };
    std::vector<Terminal::Cells> rows;
    for (const File& file : std::span(report.files).first(std::min(top, report.files.size()))) {
        rows.push_back({words::duration(file.time), unless_zero(file.read_bytes),
                        unless_zero(file.written_bytes), words::counted(file.ranks.size(), ""),
                        fmt::format("{}, {}", file.name, words::row(report.rows[file.longest_row()]))});
    }
    terminal.heading(
        rows.size() == report.files.size()
            ? "Files"
            : fmt::format("Files ({} of {})", rows.size(), words::counted(report.files.size(), "")));
    terminal.table({"time", "read", "written", "ranks", "file, and the call with most of its time"}, rows);
}

}  // namespace rankscope::report
