#pragma once

#include "tools/report/model/dependencies.hpp"
#include "tools/report/model/event_lines.hpp"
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
    Table<LocationTotals> locations{store, ReadBy::all};
    Table<RowTotals> rows{store};
    Table<double> counters{store};  // for each row, all columns; NaN where the location never read one
    Table<Traffic> traffic{store};  // by sending rank
    Table<Sample> samples{store};
    Table<EventSample> event_samples{store};
    Table<SampledFrame> sampled_frames{store};
    Table<OtherThreadsCount> other_threads_counts{store};
    Table<FileTotals> files{store};
    Table<TimeSpan> focuses{store, ReadBy::all};  // by rank: from MPI_Init's return to MPI_Finalize
    Table<Flush> flushes{store, ReadBy::key};
    Table<SnapshotRow> snapshot_rows{store};
    Table<Send> sends{store, ReadBy::high_key};              // by receiving and sending rank
    Table<Completion> completions{store, ReadBy::high_key};  // likewise
    Table<Receive> receives{store, ReadBy::key};             // by rank
    Table<Receive> delayed_receives{store, ReadBy::key};     // by rank
    Table<OpenRequest> open_requests{store, ReadBy::all};    // by rank
    Table<Arrival> arrivals{store, ReadBy::any};             // by `arrivals_key`
    Table<Poll> polls{store, ReadBy::key};
    Table<LockEvent> locks{store, ReadBy::key};         // by rank
    Table<LockEpoch> window_locks{store, ReadBy::any};  // by window and target
    Table<Wait> waits{store, ReadBy::high_key};         // by location and block of steps
    Table<MatchTotals> matches{store};                  // by rank
    Table<TimedCall> calls{store};                      // of master threads
    Table<Dependency> dependencies{store};              // by location and block of steps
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
