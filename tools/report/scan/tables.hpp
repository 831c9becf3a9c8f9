#pragma once

#include "tools/report/model/files.hpp"
#include "tools/report/model/location_totals.hpp"
#include "tools/report/model/operations.hpp"
#include "tools/report/model/samples.hpp"
#include "tools/report/model/timeline.hpp"
#include "tools/report/storage/series.hpp"

namespace rankscope::report {

// What the stages of the analysis hand to each other. Each table is keyed by location unless noted.
struct Tables {
    explicit Tables(Store& store) : store(store) {}

    Store& store;
    Table<LocationTotals> locations{store};
    Table<RowTotals> rows{store};
    Table<double> counters{store};  // for each row, all columns; NaN where the location never read one
    Table<Traffic> traffic{store};  // by sending rank
    Table<Sample> samples{store};
    Table<SampledFrame> sampled_frames{store};
    Table<OtherThreadsCount> other_threads_counts{store};
    Table<FileTotals> files{store};
    Table<TimeSpan> phases{store};  // by rank: from MPI_Init's return to the call of MPI_Finalize
    Table<Flush> flushes{store};
    Table<SnapshotRow> snapshot_rows{store};
    Table<Send> sends{store};                 // by receiving and sending rank
    Table<Completion> completions{store};     // likewise
    Table<Receive> receives{store};           // by rank
    Table<Receive> delayed_receives{store};   // by rank
    Table<OpenRequest> open_requests{store};  // by rank
    Table<Arrival> arrivals{store};           // by `arrivals_key`
    Table<Poll> polls{store};
    Table<LockEvent> locks{store};      // by rank
    Table<Wait> waits{store};           // by location and block of steps
    Table<MatchTotals> matches{store};  // by rank
    Table<WaitEnd> wait_ends{store};
    Table<WaitTotal> wait_totals{store};
    Table<UnknownWait> unknown_waits{store};
    Table<SnapshotWait> snapshot_waits{store};
    // The rest are for the timeline.
    Series<LaneInterval> intervals{store};
    Table<LaneState> lane_states{store};
    Series<WaitInterval> wait_intervals{store};
    Table<Occurrence> longest_rows{store};
    Table<Occurrence> longest_waits{store};
    Series<Reading> readings{store};  // by location and column
    Series<Message> messages{store};  // by receiving rank
};

}  // namespace rankscope::report
