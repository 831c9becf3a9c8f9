#include "tools/report/document/document.hpp"
#include "tools/report/output/embed.hpp"
#include "tools/report/output/formats.hpp"
#include "tools/report/output/page_timeline.hpp"
#include "tools/report/page/assets.hpp"
#include "tools/report/summary/words.hpp"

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
    Json json;
    json["side"] = side;
    json["ranks_per_cell"] = width;
    json["count"] = counts;
    json["bytes"] = bytes;
    return json;
}

}  // namespace

void write_html(const Report& report, std::ostream& out) {
    Document document(report);
    out << page::markup << "<style>\n"
        << page::style << "</style>\n"
        << R"(<script type="application/json" id="data">{"head":)";
    document.head["run"]["missing"] = report.missing_ranks.empty() ? "" : words::ranks(report.missing_ranks);
    shorten(document.head);
    embed(document.head, out);
    out << ",\"tables\":{";
    const char* separator = "";
    for (const auto& [name, listing] : document.listings) {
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
