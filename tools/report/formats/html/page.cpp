#include "tools/report/formats/html/page.hpp"

#include "tools/report/formats/html/assets.hpp"
#include "tools/report/formats/html/embed.hpp"
#include "tools/report/formats/html/page_timeline.hpp"
#include "tools/report/formats/html/sources.hpp"
#include "tools/report/formats/json/fields.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// The timeline gets what the rest leaves of the single file.
constexpr size_t file_bytes = 9'500'000;
constexpr size_t table_bytes = 150'000;
constexpr size_t thread_table_bytes = 1'400'000;
constexpr size_t row_bytes = 700'000;
constexpr size_t source_bytes = 1'500'000;
constexpr size_t least_timeline_bytes = 500'000;
// The served page has longer tables, and only a first picture.
constexpr double served_scale = 8;
constexpr size_t served_picture_bytes = 1'500'000;
constexpr size_t served_bytes_per_lane = 50'000;

constexpr uint32_t most_matrix_cells = 128;
constexpr size_t most_links = 10;

// Neighbouring ranks share a cell where there are too many.
Json describe_matrix(const Report& report) {
    const uint32_t width = (report.definitions.ranks + most_matrix_cells - 1) / most_matrix_cells;
    const uint32_t side = (report.definitions.ranks + width - 1) / width;
    std::vector<uint64_t> counts(size_t{side} * side);
    std::vector<uint64_t> bytes(counts.size());
    for (const Link& link : report.matrix) {
        const size_t cell = link.sender / width * side + link.receiver / width;
        counts[cell] += link.amount.count;
        bytes[cell] += link.amount.bytes;
    }
    const auto busiest = [&](uint64_t Amount::*measure) {
        Json links = Json::array();
        const auto size = [&](const Link& link) { return static_cast<double>(link.amount.*measure); };
        for (const uint32_t index : largest(report.matrix, size, most_links)) {
            const Link& link = report.matrix[index];
            links.push_back(describe(link.amount, {{"sender", link.sender}, {"receiver", link.receiver}}));
        }
        return links;
    };
    return {{"side", side},
            {"ranks_per_cell", width},
            {"count", counts},
            {"bytes", bytes},
            {"busiest", {{"count", busiest(&Amount::count)}, {"bytes", busiest(&Amount::bytes)}}}};
}

// A tree is cut by time, so that what remains are its largest nodes, each with its parent.
Listing longest_nodes_first(const Listing& listing, const std::vector<TreeNode>& nodes) {
    const std::vector<uint32_t> order = largest(nodes, &TreeNode::time);
    return {order.size(), [listing, order](size_t index) { return listing.entry(order[index]); }};
}

// Adds what the page needs to lead from an entry to the timeline, and drops what it does not show.
Listing for_the_page(const TimelineIndex& index, const std::string& name, const Listing& listing) {
    const Report& report = index.analysis().report;
    if (name == "top_down") return longest_nodes_first(listing, report.top_down);
    if (name == "bottom_up") return longest_nodes_first(listing, report.bottom_up);
    return {listing.size, [&](size_t number) {
                Json entry = listing.entry(number);
                if (name == "findings") {
                    const Finding& finding = report.findings[number];
                    entry["row"] = static_cast<int32_t>(finding.row);
                    entry["cause_row"] = static_cast<int32_t>(finding.cause_row);
                    entry["occurrences"] = describe(occurrences_of(index, finding), report.definitions);
                } else if (name == "wait_states") {
                    const WaitState& state = report.wait_states[number];
                    entry["row"] = state.row;
                    entry["cause_row"] = static_cast<int32_t>(state.code.empty() ? none : state.code[0].who);
                    entry["occurrences"] = describe(occurrences_of(index, state), report.definitions);
                    entry["culprit_share"] = state.time > 0 ? state.culprits[0].time / state.time : NAN;
                    for (const char* key : {"ranks", "awaited", "causes"}) entry.erase(key);
                } else if (name == "threads") {
                    const std::array<double, wait_kinds>& waits = report.threads[number].waits;
                    double waiting = -waits[index_of(WaitKind::idle_threads)];
                    for (const double time : waits) waiting += time;
                    entry["waiting_s"] = report.knows_waits() ? std::max(waiting, 0.0) : NAN;
                    for (const char* key : {"regions", "waits", "in_computation"}) entry.erase(key);
                }
                return entry;
            }};
}

// The calls and stretches to which pictures and tables refer.
Listing list_rows(const TimelineIndex& index) {
    const Report& report = index.analysis().report;
    const std::vector<uint32_t> order =
        largest(report.rows, [](const Row& row) { return row.time.sum + row.waiting; });
    return {order.size(), [&index, &report, order](size_t place) {
                const Row& row = report.rows[order[place]];
                Json json = identify(row);
                json["id"] = order[place];
                json["label"] = words::row(row);
                json["activity"] = activity_names[index_of(row.activity)];
                json["time_s"] = row.time.sum;
                json["calls"] = row.calls;
                json["occurrences"] = describe(occurrences_of(index, order[place]), report.definitions);
                return json;
            }};
}

Json describe_sources(const Analysis& analysis, const PageOptions& options) {
    const Sources sources(analysis, options.source_directories);
    Json files = Json::array();
    size_t listed = 0;
    size_t held = 0;
    for (size_t number = 0; number < sources.size() && (options.is_served || listed < table_bytes);
         ++number) {
        Json file = sources.describe(number);
        listed += embed(file).size();
        if (!options.is_served && listed > 2 * table_bytes) break;
        if (options.with_source) {
            Json content = sources.read(number);
            const size_t size = embed(content).size();
            if (held + size <= source_bytes) {
                held += size;
                file["content"] = std::move(content);
            }
        }
        files.push_back(std::move(file));
    }
    return files;
}

bool lacks_detail(const Json& picture) {
    return picture["messages"].is_null() || !picture["is_exact"].get<bool>();
}

// `scale` multiplies the room of each table.
Json describe_report(const TimelineIndex& index, const PageOptions& options, double scale) {
    const Report& report = index.analysis().report;
    const auto room = [&](size_t bytes) { return static_cast<size_t>(scale * static_cast<double>(bytes)); };
    JsonReport json_report(report);
    Json& head = json_report.head;
    head["run"]["missing"] = report.missing_ranks.empty() ? "" : words::ranks(report.missing_ranks);
    for (const auto& [key, label] : volume_names) head["volume"][key]["label"] = label;
    shorten(head);
    Json tables;
    for (const auto& [name, listing] : json_report.listings) {
        if (name == "matrix" || name == "ranks") continue;
        tables[name] =
            first_entries(for_the_page(index, name, listing),
                          room(name == "threads" || name == "last_calls" ? thread_table_bytes : table_bytes));
    }
    return {{"is_served", options.is_served},      {"with_source", options.with_source},
            {"directory", options.directory},      {"head", std::move(head)},
            {"tables", std::move(tables)},         {"rows", first_entries(list_rows(index), room(row_bytes))},
            {"matrix", describe_matrix(report)},   {"sources", describe_sources(index.analysis(), options)},
            {"timeline", describe_timeline(index)}};
}

}  // namespace

std::string make_page(const TimelineIndex& index, const PageOptions& options) {
    Json data = describe_report(index, options, options.is_served ? served_scale : 1);
    const size_t locations = index.analysis().maps.size();
    Json pictures = Json::array();
    if (options.is_served) {
        pictures.push_back(
            overview(index, std::min(served_picture_bytes, locations * served_bytes_per_lane), false));
    } else {
        if (embed(data).size() > file_bytes - least_timeline_bytes)
            data = describe_report(index, options, 0.25);
        const size_t room = file_bytes - std::min(embed(data).size(), file_bytes - least_timeline_bytes);
        pictures.push_back(overview(index, room * 3 / 4, true));
        if (lacks_detail(pictures[0])) {
            for (Json& picture : close_ups(index, room / 4)) pictures.push_back(std::move(picture));
        }
    }
    data["pictures"] = std::move(pictures);
    return std::string(page::markup) + "<style>\n" + page::style + "</style>\n" +
           R"(<script type="application/json" id="data">)" + embed(data) + "</script>\n<script>\n" +
           page::script + "</script>\n</body>\n</html>\n";
}

}  // namespace rankscope::report
