#include "tools/report/analysis/files.hpp"

#include "tools/report/model/ranking.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {

void summarise_files(const Tables& tables, const RowMaps& maps, Report& report) {
    const Definitions& definitions = report.definitions;
    const std::string directory = definitions.property(otf2::names::directory) + "/";
    std::map<std::string, File> by_path;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const uint32_t rank = definitions.locations[location].rank;
        tables.files.for_each(location, [&](const FileTotals& totals) {
            File& file = by_path[definitions.files[totals.file]];
            const double time = definitions.seconds(totals.amount.ticks);
            file.read_bytes += totals.amount.read_bytes;
            file.written_bytes += totals.amount.written_bytes;
            file.time += time;
            file.rows[maps[location][totals.row]] += time;
            if (file.ranks.empty() || file.ranks.back() != rank) file.ranks.push_back(rank);
        });
    }
    for (auto& [path, file] : by_path) {
        file.path = path;
        file.name = directory != "/" && path.starts_with(directory) ? path.substr(directory.size()) : path;
        report.files.push_back(std::move(file));
    }
    keep_largest(report.files, &File::time);
}

}  // namespace rankscope::report
