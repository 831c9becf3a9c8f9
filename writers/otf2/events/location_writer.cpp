#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

LocationWriter::LocationWriter(EventFile& file, Part& part, uint32_t location, const CallerRegions& callers,
                               const std::vector<uint32_t>& counters)
    : file_(file),
      contents_(part.contents),
      callers_(callers),
      metrics_(part.contents, part.metrics, location, counters),
      now_(part.contents.process.start.ticks),
      end_(part.end) {}

void LocationWriter::add_attribute(Attribute attribute, uint64_t value) {
    static_assert(attribute_count <= EventFile::most_attributes);
    for (EventAttribute& earlier : attributes_) {
        if (earlier.id == attribute) return void(earlier.value.bits += value);
    }
    attributes_.push_back({attribute, {OTF2_TYPE_UINT64, value}});
}

void LocationWriter::refuse_site() {
    attributes_.clear();
    throw journal::Damaged("an undefined site");
}

void LocationWriter::begin_program() {
    const EventAttribute process{process_id_attribute, {OTF2_TYPE_UINT64, contents_.process.pid}};
    file_.write_program_begin(now_, {&process, 1}, contents_.process.command.size() - 1);
}

void LocationWriter::mark(uint64_t time, uint32_t site) {
    reach_boundary(time, read);
    emit(event::Enter, time, site);
    open_.push_back({Open::region, site});
    leave(time);
}

void LocationWriter::begin_team(uint64_t time, OTF2_CommRef team, uint32_t thread_number) {
    emit(event::ThreadTeamBegin, time, team);
    open_.push_back({Open::team, team});
    tasks_.push_back({team, thread_number, 0});
    ++team_depth_;
}

[[gnu::always_inline]] inline void LocationWriter::switch_to(uint64_t time, Task task) {
    emit(event::ThreadTaskSwitch, time, task.team, task.creator, task.generation);
}

void LocationWriter::begin_task(uint64_t time, Task task) {
    switch_to(time, task);
    open_.push_back({Open::task, task.team});
    tasks_.push_back(task);
}

void LocationWriter::complete_task(uint64_t time) {
    const Task& task = tasks_.back();
    emit(event::ThreadTaskComplete, time, task.team, task.creator, task.generation);
}

void LocationWriter::fork(uint64_t time, uint32_t site, uint32_t requested_threads) {
    enter_callers(time, site, not_read);
    emit(event::ThreadFork, time, OTF2_PARADIGM_OPENMP, requested_threads);
    open_.push_back({Open::fork, 0});
}

void LocationWriter::close(uint64_t time, Counters counters) {
    const Open innermost = open_.back();
    if (innermost.kind != Open::region) open_.pop_back();
    switch (innermost.kind) {
        case Open::region:
            return leave(time, counters);
        case Open::task:
            tasks_.pop_back();
            return switch_to(time, tasks_.empty() ? Task{innermost.id, 0, 0} : tasks_.back());
        case Open::team:
            tasks_.pop_back();
            --team_depth_;
            return emit(event::ThreadTeamEnd, time, innermost.id);
        case Open::fork:
            return emit(event::ThreadJoin, time, OTF2_PARADIGM_OPENMP);
    }
}

void LocationWriter::close_down_to(size_t depth, uint64_t time, Counters counters) {
    while (open_.size() > depth) close(time, counters);
}

void LocationWriter::close_all(uint64_t time) {
    time = closing_time(time);
    close_down_to(0, time, not_read);
    change_callers(time, {}, not_read);
}

// A function is known to be running only during the calls that it makes, and taken to be so between them.
void LocationWriter::change_callers(uint64_t time, const std::vector<uint32_t>& callers, Counters counters) {
    const auto shared =
        std::mismatch(callers.begin(), callers.end(), open_callers_.begin(), open_callers_.end()).first;
    for (; std::ssize(open_callers_) > shared - callers.begin(); open_callers_.pop_back()) {
        reach_boundary(now_, not_read);
        emit(event::Leave, now_, open_callers_.back());
    }
    for (auto caller = shared; caller != callers.end(); ++caller) {
        reach_boundary(time, counters);
        emit(event::Enter, time, open_callers_.emplace_back(*caller));
    }
}

void LocationWriter::write_work(uint64_t time) {
    work_.take_before(time, [&](const journal::TracerWork& spill) {
        const uint64_t start = std::max(now_, spill.start);
        now_ = std::max(start, std::min(spill.start + spill.duration, time));
        file_.write_buffer_flush(start, now_);
    });
}

}  // namespace rankscope::otf2
