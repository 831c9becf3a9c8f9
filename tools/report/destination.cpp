#include "tools/report/destination.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "writers/journal/file.hpp"

namespace rankscope::report {

Destination::Destination(const std::string& path) : path_(path == "-" ? "" : path) {
    if (path_.empty()) return;
    const std::filesystem::path parent = std::filesystem::absolute(path_).parent_path();
    if (access(std::filesystem::exists(path_) ? path_.c_str() : parent.c_str(), W_OK) != 0) refuse();
}

void Destination::write(const std::function<void(std::ostream&)>& content) const {
    std::ofstream file;
    if (!path_.empty()) file.open(path_, std::ios::binary);
    std::ostream& out = path_.empty() ? std::cout : file;
    if (out) content(out);
    if (!out.flush()) refuse();
}

void Destination::refuse() const {
    journal::throw_errno("cannot write " + (path_.empty() ? "the output" : path_));
}

}  // namespace rankscope::report
