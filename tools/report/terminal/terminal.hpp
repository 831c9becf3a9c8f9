#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace rankscope::report {

// Writes text for a terminal. All of it passes through words::printable.
class Terminal {
public:
    using Cells = std::vector<std::string>;

    explicit Terminal(std::ostream& out) : out_(out) {}

    void heading(const std::string& text);
    // Wrapped, with `lead` before the first line and as much space before the others.
    void paragraph(const std::string& lead, const std::string& text);
    // The last column is a name, of any length, and the others are figures. Columns without any are left out.
    void table(const Cells& header, const std::vector<Cells>& rows);

private:
    std::ostream& out_;
};

}  // namespace rankscope::report
