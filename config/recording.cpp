#include "config/recording.hpp"

namespace rankscope::config {

void read(Table root, Recording& recording) {
    assign(recording.mode, root.choice("mode", {"trace", "profile"}));
    assign(recording.callers_as_regions, root.boolean("callers_as_regions"));
    assign(recording.files, root.boolean("files"));
    assign(recording.samples_per_second, root.integer("samples_per_second", 0, 10'000));
    assign(recording.clock, root.choice("clock", {"auto", "monotonic"}));

    constexpr int64_t one_pebibyte = int64_t{1} << 30;
    Table limits = root.table("limits");
    assign(recording.rank_limit_mib, limits.integer("rank_mib", 1, one_pebibyte));
    assign(recording.job_limit_mib, limits.integer("job_mib", 1, one_pebibyte));

    Table journal = root.table("journal");
    if (auto directory = journal.text("directory")) recording.journal_directory = directory->value;
    assign(recording.convert, journal.choice("convert", {"at-exit", "later"}));
}

}  // namespace rankscope::config
