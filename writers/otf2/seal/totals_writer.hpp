#pragma once

#include "writers/otf2/seal/call_paths.hpp"
#include "writers/otf2/seal/clocks.hpp"
#include "writers/totals/totals_file.hpp"

namespace rankscope::otf2 {

// Writes each process's sums in the archive's terms.
class TotalsWriter {
public:
    TotalsWriter(const std::filesystem::path& path, CallPaths& call_paths, const Clocks& clocks)
        : file_(path), call_paths_(call_paths), clocks_(clocks) {}

    void add(const Part& part, const CallPaths::Mappings& sites, const Mapping& files);
    bool lacks_barriers() const { return lacks_barriers_; }
    void finish() { file_.finish(); }

private:
    totals::FileWriter file_;
    CallPaths& call_paths_;
    const Clocks& clocks_;
    bool lacks_barriers_ = false;
};

}  // namespace rankscope::otf2
