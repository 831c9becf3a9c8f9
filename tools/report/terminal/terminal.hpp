#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace rankscope::report {

// Writes text for a terminal. All of it passes through words::printable.
class Terminal {
public:
    using Cells = std::vector<std::string>;

    enum LongLines : bool { keep_long_lines, cut_long_lines };

    explicit Terminal(std::ostream& out, LongLines long_lines = keep_long_lines)
        : out_(out), long_lines_(long_lines) {}

    void heading(const std::string& text);
    // Wrapped, with `lead` before the first line and as much space before the others.
    void paragraph(const std::string& lead, const std::string& text);
    // The last column is a name, of any length, and the others are figures. Columns without any are left out.
    void table(const Cells& header, const std::vector<Cells>& rows);

private:
    void write_line(std::string line);

    std::ostream& out_;
    LongLines long_lines_;
};

}  // namespace rankscope::report
