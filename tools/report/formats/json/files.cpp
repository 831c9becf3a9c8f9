#include "tools/report/formats/json/lists.hpp"

namespace rankscope::report {
namespace {

Json describe_file(const Report& report, const File& file) {
    return {{"name", file.name},
            {"path", file.path},
            {"read_bytes", file.read_bytes},
            {"written_bytes", file.written_bytes},
            {"time_s", file.time},
            {"ranks", file.ranks.size()},
            {"longest_call", describe(report.rows[file.longest_row()].at)}};
}

}  // namespace

Listing list_files(const Report& report) {
    return list(report, report.files, describe_file);
}

}  // namespace rankscope::report
