#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/json/json_report.hpp"

namespace rankscope::report {

// One entry to a line, which suits grep and diff.
void write_json(const Report& report, std::ostream& out) {
    const JsonReport json_report(report);
    const char* separator = "{\n";
    for (const auto& [key, value] : json_report.head.items()) {
        out << std::exchange(separator, ",\n") << to_text(key) << ": " << to_text(value);
    }
    for (const auto& [name, listing] : json_report.listings) {
        out << ",\n" << to_text(name) << ": [";
        for (size_t index = 0; index < listing.size; ++index) {
            out << (index > 0 ? ",\n  " : "\n  ") << to_text(listing.entry(index));
        }
        out << ']';
    }
    out << "\n}\n";
}

}  // namespace rankscope::report
