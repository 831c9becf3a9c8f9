#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/json/json_report.hpp"

namespace rankscope::report {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
std::string quote(const std::string& text) {
    const size_t start = text.find_first_not_of(' ');
    const bool formula =
        start != std::string::npos && std::string_view("=+-@\t\r\n").find(text[start]) != std::string::npos;
    std::string quoted = formula ? "\"'" : "\"";
    for (const char letter : Json::parse(to_text(text)).get<std::string>())
        quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

// Nested objects become columns with dotted names. Lists are tables of their own, and are left to JSON.
void flatten(const Json& json, const std::string& name, Fields& fields) {
    if (json.is_object()) {
        for (const auto& [key, value] : json.items())
            flatten(value, name.empty() ? key : name + "." += key, fields);
    } else if (!json.is_array()) {
        const std::string text = json.is_string() ? quote(json.get<std::string>()) : to_text(json);
        fields.emplace_back(name, text == "null" ? "" : text);
    }
}

}  // namespace

std::vector<std::string> csv_tables() {
    std::vector<std::string> tables = JsonReport::list_names();
    tables.insert(tables.begin(), {"profile", "summary"});
    return tables;
}

void write_csv(const Report& report, const std::string& table, std::ostream& out) {
    JsonReport json_report(report);
    json_report.listings.emplace_back("summary", Listing{1, [&](size_t) { return json_report.head; }});
    const auto for_each_row = [&](const std::function<void(const Fields&)>& visit) {
        for (const auto& [name, listing] : json_report.listings) {
            const bool in_profile = name == "call_sites" || name == "computation";
            if (table == "profile" ? !in_profile : name != table) continue;
            for (size_t index = 0; index < listing.size; ++index) {
                Fields fields;
                Json entry = listing.entry(index);
                entry.erase("display");
                flatten(entry, "", fields);
                visit(fields);
            }
        }
    };

    // A first pass finds the columns, as not every row has them all.
    std::map<std::string, size_t> columns;
    for_each_row([&](const Fields& fields) {
        for (const auto& [name, text] : fields) {
            if (columns.try_emplace(name, columns.size()).second)
                out << (columns.size() > 1 ? "," : "") << quote(name);
        }
    });
    if (!columns.empty()) out << "\r\n";
    for_each_row([&](const Fields& fields) {
        std::vector<std::string_view> cells(columns.size());
        for (const auto& [name, text] : fields) cells[columns[name]] = text;
        for (size_t column = 0; column < cells.size(); ++column)
            out << (column > 0 ? "," : "") << cells[column];
        out << "\r\n";
    });
}

}  // namespace rankscope::report
