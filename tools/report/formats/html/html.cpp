#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/html/assets.hpp"
#include "tools/report/formats/html/embed.hpp"
#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// With the timeline's limits, these keep a page under 10 MB.
constexpr size_t table_bytes = 220'000;
constexpr uint32_t most_matrix_cells = 128;

// Neighbouring ranks share a cell where there are too many.
Json coarse_matrix(const Report& report) {
    const uint32_t width = (report.definitions.ranks + most_matrix_cells - 1) / most_matrix_cells;
    const uint32_t side = (report.definitions.ranks + width - 1) / width;
    std::vector<uint64_t> counts(size_t{side} * side);
    std::vector<uint64_t> bytes(counts.size());
    for (const Link& link : report.matrix) {
        const size_t cell = link.sender / width * side + link.receiver / width;
        counts[cell] += link.amount.count;
        bytes[cell] += link.amount.bytes;
    }
    return {{"side", side}, {"ranks_per_cell", width}, {"count", counts}, {"bytes", bytes}};
}

}  // namespace

void write_html(const Report& report, std::ostream& out) {
    JsonReport json_report(report);
    out << page::markup << "<style>\n"
        << page::style << "</style>\n"
        << R"(<script type="application/json" id="data">{"head":)";
    json_report.head["run"]["missing"] =
        report.missing_ranks.empty() ? "" : words::ranks(report.missing_ranks);
    for (const auto& [key, label] : volume_names) json_report.head["volume"][key]["label"] = label;
    shorten(json_report.head);
    embed(json_report.head, out);
    out << ",\"tables\":{";
    const char* separator = "";
    for (const auto& [name, listing] : json_report.listings) {
        if (name == "matrix" || name == "ranks") continue;
        out << std::exchange(separator, ",") << to_text(name) << ':';
        embed(listing, table_bytes, out);
    }
    out << "},\"matrix\":";
    embed(coarse_matrix(report), out);
    out << ",\"timeline\":";
    write_page_timeline(report, out);
    out << "}</script>\n<script>\n" << page::script << "</script>\n</body>\n</html>\n";
}

}  // namespace rankscope::report
