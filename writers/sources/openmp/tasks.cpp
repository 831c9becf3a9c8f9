#include "writers/sources/openmp/tasks.hpp"

namespace rankscope::otf2 {

[[gnu::always_inline]] inline std::optional<LocationWriter::Task> TaskEvents::identify(journal::TaskId task) {
    // Outside any parallel region, a thread is a team of its own.
    const OTF2_CommRef team =
        writer_.team_depth() != 0 ? writer_.team() : teams_.communicator(location_, 0, 1);
    const uint32_t creator = teams_.thread_number(team, task.creator);
    if (creator == Teams::no_member || task.generation == 0) return std::nullopt;
    return LocationWriter::Task{team, creator, task.generation};
}

// Timing the creation would take another reading of the clock for each task, so its region has no length.
void TaskEvents::operator()(const journal::TaskCreate& record) {
    const std::optional<LocationWriter::Task> task = identify({location_, record.generation});
    if (!task) return;
    writer_.enter(record.time.ticks, record.site, LocationWriter::not_read);
    writer_.emit(event::ThreadTaskCreate, record.time.ticks, task->team, task->creator, task->generation);
    writer_.leave(record.time.ticks, LocationWriter::not_read);

    const size_t depth = writer_.team_depth();
    if (!record.may_vanish || depth == 0) return;
    while (!uncertain_.empty() && uncertain_.back().team_depth > depth) uncertain_.pop_back();
    if (uncertain_.empty() || uncertain_.back().team_depth < depth) {
        uncertain_.push_back({depth, record.generation, 0});
    }
    uncertain_.back().last = record.generation;
}

void TaskEvents::operator()(const journal::TaskBegin& record) {
    const std::optional<LocationWriter::Task> task = identify(record.task);
    if (!task) return;
    writer_.begin_task(record.time.ticks, *task);
    writer_.enter(record.time.ticks, record.site);
}

void TaskEvents::operator()(const journal::TaskEnd& record) {
    const std::optional<size_t> task = writer_.innermost(LocationWriter::Open::task);
    if (!task) return;
    writer_.close_down_to(*task + 1, record.time.ticks, LocationWriter::read);
    if (record.completed) writer_.complete_task(record.time.ticks);
    writer_.close(record.time.ticks);
}

void TaskEvents::operator()(const journal::TaskDiscard& record) {
    const std::optional<LocationWriter::Task> task = identify(record.task);
    if (!task) return;
    writer_.begin_task(record.time.ticks, *task);
    writer_.complete_task(record.time.ticks);
    writer_.close(record.time.ticks);
}

void TaskEvents::end_vanished_tasks(uint64_t time) {
    for (; !uncertain_.empty() && uncertain_.back().team_depth >= writer_.team_depth();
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
