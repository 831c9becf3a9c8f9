#include "writers/otf2/events/tasks.hpp"

namespace rankscope::otf2 {

[[gnu::always_inline]] inline std::optional<Timeline::Task> TaskEvents::identify(journal::TaskId task) {
    // Outside any parallel region, a thread is a team of its own.
    const OTF2_CommRef team =
        timeline_.team_depth() != 0 ? timeline_.team() : teams_.communicator(location_, 0, 1);
    const uint32_t creator = teams_.thread_number(team, task.creator);
    if (creator == Teams::no_member || task.generation == 0) return std::nullopt;
    return Timeline::Task{team, creator, task.generation};
}

// Timing the creation would take another reading of the clock for each task, so its region has no length.
void TaskEvents::operator()(const journal::TaskCreate& record) {
    const std::optional<Timeline::Task> task = identify({location_, record.generation});
    if (!task) return;
    timeline_.enter(record.time.ticks, record.site, Timeline::not_read);
    timeline_.emit(event::ThreadTaskCreate, record.time.ticks, task->team, task->creator, task->generation);
    timeline_.leave(record.time.ticks, Timeline::not_read);

    const size_t depth = timeline_.team_depth();
    if (!record.may_vanish || depth == 0) return;
    while (!uncertain_.empty() && uncertain_.back().team_depth > depth) uncertain_.pop_back();
    if (uncertain_.empty() || uncertain_.back().team_depth < depth) {
        uncertain_.push_back({depth, record.generation, 0});
    }
    uncertain_.back().last = record.generation;
}

void TaskEvents::operator()(const journal::TaskBegin& record) {
    const std::optional<Timeline::Task> task = identify(record.task);
    if (!task) return;
    timeline_.begin_task(record.time.ticks, *task);
    timeline_.enter(record.time.ticks, record.site);
}

void TaskEvents::operator()(const journal::TaskEnd& record) {
    const std::optional<size_t> task = timeline_.innermost(Timeline::Open::task);
    if (!task) return;
    timeline_.close_down_to(*task + 1, record.time.ticks, Timeline::read);
    if (record.completed) timeline_.complete_task(record.time.ticks);
    timeline_.close(record.time.ticks);
}

void TaskEvents::operator()(const journal::TaskDiscard& record) {
    const std::optional<Timeline::Task> task = identify(record.task);
    if (!task) return;
    timeline_.begin_task(record.time.ticks, *task);
    timeline_.complete_task(record.time.ticks);
    timeline_.close(record.time.ticks);
}

void TaskEvents::end_vanished_tasks(uint64_t time) {
    for (; !uncertain_.empty() && uncertain_.back().team_depth >= timeline_.team_depth();
         uncertain_.pop_back()) {
        const Uncertain& range = uncertain_.back();
        for (uint64_t generation = range.first; generation <= range.last; ++generation) {
            const journal::TaskId task{location_, static_cast<uint32_t>(generation)};
            const std::optional<bool> vanished = vanished_.claim(task);
            if (!vanished) break;
            if (*vanished) (*this)(journal::TaskDiscard{{time}, task});
        }
    }
}

}  // namespace rankscope::otf2
