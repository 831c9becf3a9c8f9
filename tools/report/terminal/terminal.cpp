#include "tools/report/terminal/terminal.hpp"

#include <algorithm>
#include <sstream>

#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t line_width = 100;
constexpr size_t longest_name = 240;

}  // namespace

void Terminal::heading(const std::string& text) {
    out_ << '\n' << words::printable(text) << '\n';
}

void Terminal::paragraph(const std::string& lead, const std::string& text) {
    std::istringstream stream(words::printable(text));
    std::string line = words::printable(lead);
    const size_t indent = line.size();
    for (std::string word; stream >> word;) {
        if (line.size() > indent && line.size() + word.size() >= line_width) {
            out_ << line << '\n';
            line.assign(indent, ' ');
        }
        line += (line.size() > indent ? " " : "") + word;
    }
    out_ << line << '\n';
}

void Terminal::table(const Cells& header, const std::vector<Cells>& rows) {
    std::vector<size_t> widths(header.size() - 1, 0);
    for (const Cells& row : rows) {
        for (size_t column = 0; column < widths.size(); ++column) {
            if (row[column].empty()) continue;
            widths[column] = std::max({widths[column], row[column].size(), header[column].size()});
        }
    }
    const auto write = [&](const Cells& row) {
        for (size_t column = 0; column < widths.size(); ++column) {
            if (widths[column] == 0) continue;
            out_ << std::string(widths[column] - row[column].size() + 2, ' ')
                 << words::printable(row[column]);
        }
        out_ << (row.back().empty() ? "" : "  ") << words::printable(row.back().substr(0, longest_name))
             << (row.back().size() > longest_name ? "...\n" : "\n");
    };
    write(header);
    std::for_each(rows.begin(), rows.end(), write);
}

}  // namespace rankscope::report
