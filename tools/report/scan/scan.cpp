#include "tools/report/scan/scan.hpp"

#include <bit>

#include "tools/report/read/neighbours.hpp"
#include "tools/report/scan/file_scan.hpp"
#include "tools/report/scan/operations.hpp"
#include "tools/report/scan/peers.hpp"
#include "tools/report/terminal/progress.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

std::optional<Pattern> pattern_of(OTF2_CollectiveOp operation) {
    switch (operation) {
        case OTF2_COLLECTIVE_OP_BCAST:
        case OTF2_COLLECTIVE_OP_SCATTER:
        case OTF2_COLLECTIVE_OP_SCATTERV:
            return Pattern::one_to_all;
        case OTF2_COLLECTIVE_OP_GATHER:
        case OTF2_COLLECTIVE_OP_GATHERV:
        case OTF2_COLLECTIVE_OP_REDUCE:
            return Pattern::all_to_one;
        case OTF2_COLLECTIVE_OP_SCAN:
        case OTF2_COLLECTIVE_OP_EXSCAN:
            return Pattern::prefix;
        case OTF2_COLLECTIVE_OP_DESTROY_HANDLE:  // collective in name, but no MPI waits in it
            return std::nullopt;
        default:
            return Pattern::all_to_all;
    }
}

// Has a method for each kind of OTF2 record that matters, and passes on what it means.
class LocationScan {
public:
    LocationScan(const Plan& plan, Tables& tables, uint32_t location)
        : plan_(plan),
          definitions_(plan.definitions),
          tables_(tables),
          location_(location),
          rank_(definitions_.locations[location].rank),
          peers_(definitions_, rank_),
          profiler_(plan, tables, location),
          operations_(plan, tables, location),
          idle_since_(definitions_.begin) {}

    void enter(Ticks time, const OTF2_AttributeList* attributes, uint32_t region) {
        region = definitions_.region_ids.at(region);
        if (definitions_.regions[region].role == Role::for_viewers) return;
        const CallDetails details = call_details(definitions_, attributes);
        if (details.masters_phase != none) profiler_.begin_masters_phase(details.masters_phase);
        profiler_.enter(time, region, details.site, details.calls);
        folded_calls_ = details.calls;
    }
    void leave(Ticks time, const OTF2_AttributeList* attributes, uint32_t region) {
        if (has_neighbours_) [[unlikely]]
            meet_neighbours(time, attributes);
        leave_region(time, definitions_.region_ids.at(region));
    }
    void context_enter(Ticks time, uint32_t context, uint32_t) {
        const Site& site = definitions_.sites[definitions_.context_ids.at(context)];
        profiler_.enter(time, site.region, site.caller, 1);
    }
    void context_leave(Ticks time, uint32_t context) {
        leave_region(time, definitions_.sites[definitions_.context_ids.at(context)].region);
    }
    void metric(Ticks, const OTF2_AttributeList* attributes, uint32_t metric, uint8_t count,
                const OTF2_Type* types, const OTF2_MetricValue* values) {
        if (definitions_.not_read_attribute != none &&
            OTF2_AttributeList_GetNumberOfElements(attributes) != 0 &&
            OTF2_AttributeList_TestAttributeByID(attributes, definitions_.not_read_attribute))
            return;
        profiler_.metric(metric, count, types, values);
    }
    void program_begin(Ticks time, uint32_t, uint32_t, const uint32_t*) { profiler_.begin_at(time); }
    void measurement(Ticks time, OTF2_MeasurementMode mode) {
        profiler_.switch_measurement(time, mode == OTF2_MEASUREMENT_ON);
    }
    void program_end(Ticks time, int64_t) { ended_ = time; }
    void buffer_flush(Ticks time, Ticks stop) { profiler_.flush(time, stop); }

    void send(Ticks time, uint32_t receiver, uint32_t comm, uint32_t tag, uint64_t bytes) {
        begin_send(time, receiver, comm, tag, bytes, std::nullopt);
    }
    void isend(Ticks time, uint32_t receiver, uint32_t comm, uint32_t tag, uint64_t bytes, uint64_t request) {
        begin_send(time, receiver, comm, tag, bytes, request);
    }
    void isend_complete(Ticks, uint64_t request) { operations_.send_completed(request); }
    void post(Ticks time, uint64_t request) { operations_.posted(request, call_begin(time)); }
    void receive(Ticks time, uint32_t sender, uint32_t comm, uint32_t tag, uint64_t bytes) {
        take_message(time, sender, comm, tag, bytes, std::nullopt);
    }
    void irecv(Ticks time, uint32_t sender, uint32_t comm, uint32_t tag, uint64_t bytes, uint64_t request) {
        take_message(time, sender, comm, tag, bytes, request);
    }
    void cancelled(Ticks, uint64_t request) { operations_.cancelled(request); }
    void collective(Ticks time, const OTF2_AttributeList* attributes, OTF2_CollectiveOp operation,
                    uint32_t comm, uint32_t root, uint64_t sent, uint64_t) {
        join_collective(time, attributes, operation, comm, root, sent, std::nullopt);
    }
    void post_collective(Ticks time, uint64_t request) {
        operations_.collective_posted(request, call_begin(time));
    }
    void icollective(Ticks time, const OTF2_AttributeList* attributes, OTF2_CollectiveOp operation,
                     uint32_t comm, uint32_t root, uint64_t sent, uint64_t, uint64_t request) {
        join_collective(time, attributes, operation, comm, root, sent, request);
    }

    void put(Ticks time, uint32_t, uint32_t, uint64_t bytes, uint64_t) { count(time, Volume::put, bytes); }
    void get(Ticks time, uint32_t, uint32_t, uint64_t bytes, uint64_t) { count(time, Volume::get, bytes); }
    void atomic(Ticks time, uint32_t, uint32_t, OTF2_RmaAtomicType, uint64_t sent, uint64_t received,
                uint64_t) {
        count(time, Volume::atomic, sent + received);
    }
    void window_collective(Ticks time, const OTF2_AttributeList* attributes, OTF2_CollectiveOp,
                           OTF2_RmaSyncLevel level, uint32_t window, uint32_t, uint64_t, uint64_t) {
        if ((level & OTF2_RMA_SYNC_LEVEL_PROCESS) == 0) return;
        operations_.arrive(call_begin(time), definitions_.window_ids.at(window), Pattern::all_to_all, none,
                           collective_number(definitions_, attributes));
    }
    void lock_window(Ticks, uint32_t window, uint32_t target, uint64_t, OTF2_LockType type) {
        operations_.lock_window(pair_key(window, target), type == OTF2_LOCK_EXCLUSIVE);
    }
    void unlock_window(Ticks, uint32_t window, uint32_t target, uint64_t) {
        operations_.unlock_window(pair_key(window, target));
    }
    void io_begin(Ticks time, uint32_t handle, OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags,
                  uint64_t, uint64_t id) {
        if (flags == OTF2_IO_OPERATION_FLAG_COLLECTIVE) access_file_together(time, handle);
        if (mode == OTF2_IO_OPERATION_MODE_FLUSH) return;
        transfers_[{handle, id}] =
            mode == OTF2_IO_OPERATION_MODE_READ ? Volume::file_read : Volume::file_write;
    }
    void io_complete(Ticks time, uint32_t handle, uint64_t bytes, uint64_t id) {
        const auto found = transfers_.find({handle, id});
        if (found == transfers_.end()) return files_.add(time, handle);
        if (bytes == OTF2_UNDEFINED_UINT64) bytes = 0;
        const bool reads = found->second == Volume::file_read;
        files_.add(time, handle, reads ? bytes : 0, reads ? 0 : bytes);
        count(time, found->second, bytes, folded_calls_);
        transfers_.erase(found);
    }
    void io_open(Ticks time, uint32_t handle, OTF2_IoAccessMode, OTF2_IoCreationFlag, OTF2_IoStatusFlag) {
        open_or_close(time, handle);
    }
    void open_or_close(Ticks time, uint32_t handle) {
        access_file_together(time, handle);
        files_.add(time, handle);
    }

    void fork(Ticks time, OTF2_Paradigm, uint32_t) { profiler_.fork(time); }
    void join(Ticks time, OTF2_Paradigm) {
        profiler_.join(time);
        if (teams_.empty()) operations_.joined(time);
    }
    void team_begin(Ticks time, uint32_t team) {
        profiler_.team_begin(time);
        teams_.push_back(definitions_.communicator_ids.at(team));
        if (teams_.size() > 1 || profiler_.totals().is_worker == 0) return;
        master_ = team_member(0);
        operations_.wait(idle_since_, time, profiler_.idle_row(), WaitKind::idle_threads, master_);
    }
    void team_end(Ticks time, uint32_t) {
        profiler_.team_end();
        if (!teams_.empty()) teams_.pop_back();
        idle_since_ = time;
    }
    void acquire(Ticks time, OTF2_Paradigm, uint32_t lock, uint32_t) {
        operations_.acquire(WaitKind::omp_lock, lock, call_begin(time), time, profiler_.top());
    }
    void release(Ticks time, OTF2_Paradigm, uint32_t lock, uint32_t) {
        operations_.release(WaitKind::omp_lock, lock, time);
    }
    void task_complete(Ticks time, uint32_t, uint32_t creator, uint32_t) {
        if (const uint32_t owner = team_member(creator); owner != location_)
            operations_.release(WaitKind::omp_taskwait, owner, time);
    }
    // A thread that takes up a task in a barrier has been waiting for the thread that made it.
    void task_switch(Ticks time, uint32_t, uint32_t creator, uint32_t generation) {
        const Profiler::Frame* frame = profiler_.top();
        if (generation == 0 || frame == nullptr || frame->role != Role::team_barrier) return;
        operations_.wait(profiler_.now(), time, frame->row, WaitKind::omp_barrier, team_member(creator));
    }

    void finish(uint64_t events) {
        std::optional<totals::Location> stored;
        if (definitions_.totals) stored = definitions_.totals->read(definitions_.locations[location_].id);
        // Totals have no times, so they cannot be cut to a time range.
        if (stored && !plan_.covers_all) stored->has_totals = false;
        if (stored && stored->has_totals) {
            traffic_.clear();
            if (!plan_.chosen_phases.empty()) stored->traffic.clear();
            for (const totals::Traffic& sent : stored->traffic) {
                traffic_[sent.receiver < definitions_.ranks ? sent.receiver : none] += sent.amount;
            }
        }
        if (master_ != none && teams_.empty() && definitions_.mode == Definitions::Mode::trace) {
            operations_.wait(idle_since_, definitions_.end, profiler_.idle_row(), WaitKind::idle_threads,
                             master_);
        }
        operations_.finish();
        profiler_.totals().events = events;
        profiler_.finish(ended_, stored);
        tables_.files.put(location_, files_.finish(stored));
        std::vector<Traffic> traffic;
        for (const auto& [receiver, amount] : traffic_) traffic.push_back({receiver, amount});
        tables_.traffic.put(rank_, location_, traffic);
    }

private:
    [[gnu::always_inline]] void leave_region(Ticks time, uint32_t region) {
        const Profiler::Frame* frame = profiler_.top();
        const bool is_innermost = frame != nullptr && frame->region == region;
        if (!is_innermost && definitions_.regions[region].role == Role::for_viewers) return;
        if (frame != nullptr) {
            Ticks begin = frame->begin;
            if (frame->role == Role::team_barrier && !teams_.empty()) {
                begin = profiler_.now();
                operations_.arrive(begin, teams_.back(), Pattern::team, none);
            } else if (frame->role == Role::finalize) {
                operations_.arrive(begin, definitions_.all_ranks, Pattern::all_to_all, none);
            } else if (frame->role == Role::taskwait) {
                operations_.acquire(WaitKind::omp_taskwait, location_, profiler_.now(), time, frame);
            } else if (frame->role == Role::ordered_block && is_innermost) {
                return leave_ordered_block(time, *frame);
            }
            operations_.call_ended(begin, std::max(time, begin), *frame);
        }
        profiler_.leave(time, region);
    }

    Ticks call_begin(Ticks time) const { return profiler_.top() != nullptr ? profiler_.top()->begin : time; }

    uint32_t team_member(uint32_t thread) const {
        if (teams_.empty()) return location_;
        const Membership& team = *definitions_.communicators[teams_.back()];
        const bool known = team.of_threads && thread < team.members.size() && team.members[thread] != none;
        return known ? team.members[thread] : location_;
    }

    [[gnu::always_inline]] void begin_send(Ticks time, uint32_t receiver, uint32_t comm, uint32_t tag,
                                           uint64_t bytes, std::optional<uint64_t> request) {
        comm = definitions_.communicator_ids.at(comm);
        receiver = peers_.world_rank(comm, receiver);
        operations_.send(call_begin(time), receiver, pair_key(comm, tag), request, bytes);
        if (!profiler_.covers(time)) return;
        if (link_ == nullptr || receiver != linked_) link_ = &traffic_[linked_ = receiver];
        link_->add(bytes);
        profiler_.totals().sizes[std::bit_width(bytes)].add(bytes);
        profiler_.add_bytes(bytes);
    }

    [[gnu::always_inline]] void take_message(Ticks time, uint32_t sender, uint32_t comm, uint32_t tag,
                                             uint64_t bytes, std::optional<uint64_t> request) {
        comm = definitions_.communicator_ids.at(comm);
        operations_.receive(call_begin(time), peers_.world_rank(comm, sender), pair_key(comm, tag), request);
        if (profiler_.covers(time)) profiler_.add_bytes(bytes);
    }

    void join_collective(Ticks time, const OTF2_AttributeList* attributes, OTF2_CollectiveOp operation,
                         uint32_t comm, uint32_t root, uint64_t sent, std::optional<uint64_t> request) {
        if (operation < OTF2_COLLECTIVE_OP_CREATE_HANDLE) count(time, Volume::collective, sent);
        // Ranks do not start together, which is no fault of the program. MPI_Finalize is noted at its Leave.
        const Role role = profiler_.top() != nullptr ? profiler_.top()->role : Role::other;
        const std::optional<Pattern> pattern = pattern_of(operation);
        if (!pattern || (operation >= OTF2_COLLECTIVE_OP_CREATE_HANDLE &&
                         (role == Role::init || role == Role::finalize))) {
            return;
        }
        comm = definitions_.communicator_ids.at(comm);
        if (definitions_.communicators[comm]->members.empty()) return operations_.awaits_nobody(request);
        operations_.arrive(call_begin(time), comm, *pattern,
                           root == OTF2_COLLECTIVE_ROOT_SELF ? rank_ : peers_.world_rank(comm, root),
                           collective_number(definitions_, attributes), request);
    }

    [[gnu::noinline]] void meet_neighbours(Ticks time, const OTF2_AttributeList* attributes) {
        const std::optional<NeighbourExchange> exchange = neighbour_exchange(definitions_, attributes);
        if (!exchange) return;
        const uint64_t channel = neighbours_channel(exchange->communicator, exchange->number);
        operations_.awaits_nobody(std::nullopt);  // unless it has neighbours
        for (const uint32_t rank : exchange->destinations)
            operations_.send(call_begin(time), rank, channel, {});
        for (const uint32_t rank : exchange->sources)
            operations_.receive(call_begin(time), rank, channel, {});
    }

    // These have no numbers, so they pair up only if none is missing.
    void access_file_together(Ticks time, uint32_t handle) {
        const uint32_t comm = definitions_.shared_file_ids.find(handle);
        if (comm == none || profiler_.top() == nullptr) return;
        if (definitions_.communicators[comm]->members.empty()) return operations_.awaits_nobody(std::nullopt);
        if (has_all_calls_) operations_.arrive(call_begin(time), comm, Pattern::file, none);
    }

    [[gnu::noinline]] void leave_ordered_block(Ticks time, Profiler::Frame block) {
        profiler_.leave(time, block.region);
        if (teams_.empty()) return;
        operations_.acquire(WaitKind::omp_ordered, teams_.back(), call_begin(time), block.begin,
                            profiler_.top());
        operations_.release(WaitKind::omp_ordered, teams_.back(), time);
    }

    void count(Ticks time, Volume volume, uint64_t bytes, uint64_t calls = 1) {
        if (!profiler_.covers(time)) return;
        profiler_.totals().volume[index_of(volume)] += {calls, bytes};
        profiler_.add_bytes(bytes);
    }

    const Plan& plan_;
    const Definitions& definitions_;
    Tables& tables_;
    uint32_t location_;
    uint32_t rank_;
    Peers peers_;
    Profiler profiler_;
    Operations operations_;
    FileScan files_{plan_, profiler_};
    uint64_t folded_calls_ = 1;  // that the latest Enter stands for
    bool has_all_calls_ = definitions_.property(otf2::names::messages_complete) != "false";
    bool has_neighbours_ = !definitions_.neighbours.empty();
    Ticks ended_ = 0;
    Ticks idle_since_;
    uint32_t master_ = none;
    std::vector<uint32_t> teams_;
    KeyMap<Amount> traffic_;
    uint32_t linked_ = none;  // the last receiver, whose entry is `link_`
    Amount* link_ = nullptr;
    KeyMap<Volume, std::array<uint64_t, 2>> transfers_;
};

EventCallbacks make_callbacks() {
    EventCallbacks on;
#define ON(Record, method) ON_EVENT(on, Record, &LocationScan::method)
    ON(Enter, enter);
    ON(Leave, leave);
    ON(CallingContextEnter, context_enter);
    ON(CallingContextLeave, context_leave);
    ON(Metric, metric);
    ON(ProgramBegin, program_begin);
    ON(ProgramEnd, program_end);
    ON(BufferFlush, buffer_flush);
    ON(MeasurementOnOff, measurement);
    ON(MpiSend, send);
    ON(MpiIsend, isend);
    ON(MpiIsendComplete, isend_complete);
    ON(MpiIrecvRequest, post);
    ON(MpiRecv, receive);
    ON(MpiIrecv, irecv);
    ON(MpiRequestCancelled, cancelled);
    ON(MpiCollectiveEnd, collective);
    ON(NonBlockingCollectiveRequest, post_collective);
    ON(NonBlockingCollectiveComplete, icollective);
    ON(RmaPut, put);
    ON(RmaGet, get);
    ON(RmaAtomic, atomic);
    ON(RmaCollectiveEnd, window_collective);
    ON(RmaRequestLock, lock_window);
    ON(RmaReleaseLock, unlock_window);
    ON(IoOperationBegin, io_begin);
    ON(IoOperationComplete, io_complete);
    ON(IoCreateHandle, io_open);
    ON(IoDestroyHandle, open_or_close);
    ON(ThreadFork, fork);
    ON(ThreadJoin, join);
    ON(ThreadTeamBegin, team_begin);
    ON(ThreadTeamEnd, team_end);
    ON(ThreadAcquireLock, acquire);
    ON(ThreadReleaseLock, release);
    ON(ThreadTaskComplete, task_complete);
    ON(ThreadTaskSwitch, task_switch);
#undef ON
    return on;
}

}  // namespace

void scan(const Plan& plan, Tables& tables, const Executor& executor) {
    const std::vector<Location>& locations = plan.definitions.locations;
    const EventCallbacks callbacks = make_callbacks();
    Progress progress("Reading the trace", plan.definitions.events() / executor.processes());
    const auto scan_location = [&](uint32_t location) {
        LocationScan visitor(plan, tables, location);
        uint64_t events = 0;
        read_events(plan.definitions, locations[location], callbacks, &visitor, [&](uint64_t read) {
            events += read;
            progress.advance(read);
        });
        visitor.finish(events);
    };
    std::vector<uint32_t> first;
    std::vector<uint32_t> later;
    for (uint32_t location = 0; location < locations.size(); ++location)
        (plan.masters_first && locations[location].thread != 0 ? later : first).push_back(location);
    executor.run(first.size(), [&](size_t index) { scan_location(first[index]); });
    finish_writing(tables.focuses);
    executor.run(later.size(), [&](size_t index) { scan_location(later[index]); });
    finish_writing(tables.locations, tables.rows, tables.counters, tables.traffic, tables.samples,
                   tables.sampled_frames, tables.other_threads_counts, tables.flushes, tables.snapshot_rows,
                   tables.sends, tables.completions, tables.receives, tables.delayed_receives,
                   tables.open_requests, tables.arrivals, tables.polls, tables.calls, tables.window_locks,
                   tables.locks, tables.intervals, tables.lane_states, tables.longest_rows, tables.readings,
                   tables.files, tables.event_samples);
}

}  // namespace rankscope::report
