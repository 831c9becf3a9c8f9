#include "tools/report/document/document.hpp"
#include "tools/report/output/formats.hpp"

namespace rankscope::report {

// One entry to a line, which suits grep and diff.
void write_json(const Report& report, std::ostream& out) {
    const Document document(report);
    const char* separator = "{\n";
    for (const auto& [key, value] : document.head.items()) {
        out << std::exchange(separator, ",\n") << to_text(key) << ": " << to_text(value);
    }
    for (const auto& [name, listing] : document.listings) {
        out << ",\n" << to_text(name) << ": [";
        for (size_t index = 0; index < listing.size; ++index) {
            out << (index > 0 ? ",\n  " : "\n  ") << to_text(listing.entry(index));
        }
        out << ']';
    }
    out << "\n}\n";
}

}  // namespace rankscope::report
