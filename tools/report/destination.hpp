#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace rankscope::report {

// A file, or stdout for "" and "-". It refuses a path that cannot be written before the analysis, and spares
// an existing file until after it.
class Destination {
public:
    explicit Destination(const std::string& path);

    void write(const std::function<void(std::ostream&)>& content) const;

private:
    [[noreturn]] void refuse() const;

    std::string path_;
};

}  // namespace rankscope::report
