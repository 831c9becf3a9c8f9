#include "tools/report/terminal/terminal.hpp"

#include <algorithm>
#include <sstream>

#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t line_width = 100;
constexpr size_t longest_name = 240;

}  // namespace

// The middle goes, as a name often ends with its place.
void Terminal::write_line(std::string line) {
    if (long_lines_ == cut_long_lines && line.size() > line_width) {
        const auto start_of_letter = [&](size_t index) {
            while ((line[index] & 0xc0) == 0x80) --index;
            return index;
        };
        line = line.substr(0, start_of_letter(line_width - 30)) + "..." +
               line.substr(start_of_letter(line.size() - 24));
    }
    out_ << line << '\n';
}

void Terminal::heading(const std::string& text) {
    out_ << '\n';
    write_line(words::printable(text));
}

void Terminal::paragraph(const std::string& lead, const std::string& text) {
    std::istringstream stream(words::printable(text));
    std::string line = words::printable(lead);
    const size_t indent = line.size();
    for (std::string word; stream >> word;) {
        if (line.size() > indent && line.size() + word.size() >= line_width) {
            write_line(line);
            line.assign(indent, ' ');
        }
        line += (line.size() > indent ? " " : "") + word;
    }
    write_line(line);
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
        std::string line;
        for (size_t column = 0; column < widths.size(); ++column) {
            if (widths[column] != 0)
                line +=
                    std::string(widths[column] - row[column].size() + 2, ' ') + words::printable(row[column]);
        }
        const size_t longest = long_lines_ == cut_long_lines ? SIZE_MAX : longest_name;
        write_line(line + (row.back().empty() ? "" : "  ") + words::printable(row.back().substr(0, longest)) +
                   (row.back().size() > longest ? "..." : ""));
    };
    write(header);
    std::for_each(rows.begin(), rows.end(), write);
}

}  // namespace rankscope::report
