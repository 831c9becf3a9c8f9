#pragma once

#include "writers/otf2/common/names.hpp"
#include "writers/sources/files/io_events.hpp"
#include "writers/sources/mpi/folded_polls.hpp"
#include "writers/sources/mpi/mpi_events.hpp"
#include "writers/sources/openmp/locks.hpp"
#include "writers/sources/openmp/team_events.hpp"
#include "writers/sources/phases/phase_events.hpp"

namespace rankscope::otf2 {

// What passes from one location of a process to the next.
struct ProcessState {
    Part& part;
    Requests requests;
    Teams teams;
    VanishedTasks vanished_tasks;
    LockOrder lock_order;
    ClockSampler clock_sampler;
};

// The sink that writes OTF2 events. Each source of events is a base of it.
class EventSink : public TeamEvents,
                  public LockEvents,
                  public MpiEvents,
                  public FoldedPollEvents,
                  public IoEvents,
                  public PhaseEvents {
public:
    EventSink(LocationWriter& writer, ProcessState& process, uint32_t location)
        : TeamEvents(writer, process.teams, process.vanished_tasks,
                     process.part.contents.locations[location]),
          LockEvents(writer, process.lock_order, location),
          MpiEvents(writer, process.part, process.requests, process.clock_sampler),
          FoldedPollEvents(writer, process.part),
          IoEvents(writer, process.part),
          PhaseEvents(writer, process.part.contents),
          writer_(writer),
          process_(process) {}

    using FoldedPollEvents::take;
    using IoEvents::take;
    using LockEvents::take;
    using MpiEvents::take;
    using PhaseEvents::take;
    using TeamEvents::take;

    walk::Position& position() const { return writer_.position(); }

    [[gnu::always_inline]] void enter(uint64_t time, const walk::Frame& frame, walk::Boundary boundary) {
        if (frame.is_phase()) return enter_phase(time, frame, boundary);
        if (frame.kind == walk::Frame::as_worker) name_masters_phase();
        if (!frame.is_team() && frame.kind != walk::Frame::task)
            writer_.enter_callers(time, frame.site, boundary);
        writer_.enter(time, frame.site, boundary);
    }
    [[gnu::always_inline]] void leave(uint64_t time, const walk::Frame& frame, walk::Boundary boundary) {
        if (frame.is_phase()) [[unlikely]]
            return leave_phase(time, frame, boundary);
        writer_.leave(time, frame.site, boundary);
    }

    void take(const journal::CountersStart& record) { writer_.metrics().start(record); }
    void take(const journal::SamplesLost&) {}
    void take(const journal::TracerWork& record) { writer_.add_work(record); }

    // Readers take a thread's Metric record only together with an Enter or Leave.
    void take(const journal::CountersRead& record) {
        if (!writer_.metrics().is_counting()) return;
        std::vector<journal::SiteDefinition>& sites = process_.part.contents.sites;
        if (sites.empty() || sites.back().name != names::thread_end) {
            sites.push_back({static_cast<uint32_t>(sites.size()),
                             names::thread_end,
                             OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                             OTF2_REGION_ROLE_ARTIFICIAL,
                             false,
                             {},
                             {{}}});
        }
        writer_.mark(record.time.ticks, sites.back().id);
    }

    void take(journal::Gap) {
        take(journal::MessageOmitted{});
        process_.requests.lose_track();
        writer_.metrics().lose_track();
    }

private:
    LocationWriter& writer_;
    ProcessState& process_;
};

}  // namespace rankscope::otf2
