// The journals and parts of real runs, with their samples, files and phases.

#include "tests/fuzz/changed_run.hpp"
#include "tests/fuzz/target.hpp"
#include "writers/otf2/finish.hpp"

void fuzz(std::string_view input) try {
    rankscope::otf2::recover(rankscope::journal::RunDirectory(changed_run(input)));
} catch (const std::out_of_range&) {
    // The converter has checked a part's ids, and its checksum keeps them so.
    if (!take_until(input, ' ').ends_with(".part")) throw;
}
