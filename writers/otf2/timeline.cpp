#include "writers/otf2/timeline.hpp"

namespace rankscope::otf2 {

Timeline::Timeline(OTF2_EvtWriter* writer, Part& part, uint32_t location, const CallerRegions& callers)
    : writer_(writer),
      attributes_(check(OTF2_AttributeList_New())),
      contents_(part.contents),
      callers_(callers),
      metrics_(part.contents, part.metrics, location),
      now_(part.contents.process.start.ticks) {}

Timeline::~Timeline() {
    OTF2_AttributeList_Delete(attributes_);
}

void Timeline::enter(uint64_t time, uint32_t site, Counters counters) {
    if (site >= contents_.sites.size() || contents_.sites[site].callers.empty()) {
        OTF2_AttributeList_RemoveAllAttributes(attributes_);
        throw journal::Damaged("an undefined site");
    }
    enter_callers(time, site);
    time = advance(time);
    if (counters == read) write_counters(time);
    check(OTF2_AttributeList_AddAttribute(attributes_, call_path_attribute, OTF2_TYPE_CALLING_CONTEXT,
                                          {.callingContextRef = site}));
    check(OTF2_EvtWriter_Enter(writer_, attributes_, time, site));
    open_.push_back({Open::region, site});
}

void Timeline::begin_team(uint64_t time, OTF2_CommRef team, uint32_t thread_number) {
    emit(OTF2_EvtWriter_ThreadTeamBegin, time, team);
    open_.push_back({Open::team, team});
    tasks_.push_back({team, thread_number, 0});
    ++team_depth_;
}

void Timeline::switch_to(uint64_t time, Task task) {
    emit(OTF2_EvtWriter_ThreadTaskSwitch, time, task.team, task.creator, task.generation);
}

void Timeline::begin_task(uint64_t time, Task task) {
    switch_to(time, task);
    open_.push_back({Open::task, task.team});
    tasks_.push_back(task);
}

void Timeline::complete_task(uint64_t time) {
    const Task& task = tasks_.back();
    emit(OTF2_EvtWriter_ThreadTaskComplete, time, task.team, task.creator, task.generation);
}

std::optional<size_t> Timeline::innermost(Open::Kind kind) const {
    for (size_t depth = open_.size(); depth-- > 0;) {
        if (open_[depth].kind == kind) return depth;
    }
    return std::nullopt;
}

void Timeline::fork(uint64_t time, uint32_t site, uint32_t requested_threads) {
    enter_callers(time, site);
    emit(OTF2_EvtWriter_ThreadFork, time, OTF2_PARADIGM_OPENMP, requested_threads);
    open_.push_back({Open::fork, 0});
}

void Timeline::close(uint64_t time, Counters counters) {
    const Open innermost = open_.back();
    open_.pop_back();
    switch (innermost.kind) {
        case Open::region:
            if (counters == read) write_counters(time);
            return emit_with_attributes(OTF2_EvtWriter_Leave, time, innermost.id);
        case Open::task:
            tasks_.pop_back();
            return switch_to(time, tasks_.empty() ? Task{innermost.id, 0, 0} : tasks_.back());
        case Open::team:
            tasks_.pop_back();
            --team_depth_;
            return emit(OTF2_EvtWriter_ThreadTeamEnd, time, innermost.id);
        case Open::fork:
            return emit(OTF2_EvtWriter_ThreadJoin, time, OTF2_PARADIGM_OPENMP);
    }
}

void Timeline::close_down_to(size_t depth, uint64_t time, Counters counters) {
    while (open_.size() > depth) close(time, counters);
}

void Timeline::close_all(uint64_t time) {
    close_down_to(0, time, not_read);
    change_callers(time, {});
}

// A function is known to be running only during the calls that it makes, and taken to be so between them.
void Timeline::change_callers(uint64_t time, const std::vector<uint32_t>& callers) {
    const auto shared =
        std::mismatch(callers.begin(), callers.end(), open_callers_.begin(), open_callers_.end()).first;
    for (; std::ssize(open_callers_) > shared - callers.begin(); open_callers_.pop_back()) {
        emit(OTF2_EvtWriter_Leave, now_, open_callers_.back());
    }
    for (auto caller = shared; caller != callers.end(); ++caller) {
        emit(OTF2_EvtWriter_Enter, time, open_callers_.emplace_back(*caller));
    }
}

// A spill can fall between records of one moment, so it waits for the first event that is later.
void Timeline::add_spill(const journal::Spill& spill) {
    spill_start_ = std::min(spill_start_, spill.start);
    spill_end_ = spill.start + spill.duration;
}

void Timeline::write_spill() {
    now_ = std::max(now_, std::exchange(spill_start_, no_spill));
    check(OTF2_EvtWriter_BufferFlush(writer_, nullptr, now_, std::max(now_, spill_end_)));
}

}  // namespace rankscope::otf2
