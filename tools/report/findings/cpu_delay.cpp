#include "tools/report/findings/findings.hpp"

#include <numeric>

namespace rankscope::report {
namespace {

double time_in_calls(const Thread& thread) {
    return thread.time_in(Activity::mpi) + thread.time_in(Activity::openmp);
}

// The time in calls that is not waiting for a partner. In totals, the master that has least is the best
// guess.
std::vector<double> busy_in_calls(const Report& report) {
    double least = HUGE_VAL;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        if (report.threads[location].in_model && report.definitions.locations[location].thread == 0)
            least = std::min(least, time_in_calls(report.threads[location]));
    }
    std::vector<double> times;
    for (const Thread& thread : report.threads) {
        const double waits = std::accumulate(thread.waits.begin(), thread.waits.end(), 0.0) -
                             thread.waits[index_of(WaitKind::idle_threads)] -
                             thread.waits[index_of(WaitKind::finalize)];
        times.push_back(report.from_totals ? std::min(least, time_in_calls(thread))
                                           : std::max(0.0, time_in_calls(thread) - waits));
    }
    return times;
}

struct Delay {
    double harm = 0;  // waiting for a CPU while there was work to do
    double work = 0;  // the time that the thread needs with a CPU of its own
};

// A thread that spins or yields until its partner comes loses nothing by waiting for a CPU meanwhile.
Delay delay_of(const Report& report, uint32_t location, double in_calls) {
    const Thread& thread = report.threads[location];
    const Location& where = report.definitions.locations[location];
    const Placement& kernel = where.placement;
    const double computing = thread.time_in(Activity::computation) + thread.time_in(Activity::io) +
                             thread.time_in(Activity::tracer) - thread.unmeasured;
    if (!(kernel.waiting_for_cpu > 0)) return {0, computing + in_calls};

    // The kernel's figures include pauses.
    const double recorded = report.efficiency.runtime() - thread.unmeasured;
    const double scale = recorded / std::max(report.efficiency.runtime(), kernel.on_cpu + kernel.off_cpu);
    const double waiting = scale * kernel.waiting_for_cpu;
    const double awake = scale * kernel.on_cpu + waiting;
    // Threads sleep in OpenMP's waits, or else in the program's own code. MPI libraries hardly do.
    const double asleep =
        recorded - awake - thread.time_in(Activity::openmp) - thread.time_in(Activity::idle);
    const double share = std::clamp((computing - std::max(asleep, 0.0)) / awake, 0.0, 1.0);
    const double harm = std::min(waiting, share * waiting + in_calls);
    // A worker that is slow to start holds up its team.
    const double late = where.thread == 0 ? 0 : std::min(waiting - harm, thread.time_in(Activity::idle));
    return {harm + late, computing + in_calls - harm};
}

}  // namespace

CpuDelay::CpuDelay(const Report& report) : parts(report.threads.size(), 0) {
    const std::vector<double> in_calls = busy_in_calls(report);
    Spread harm;
    double most_work = 0;
    for (uint32_t location = 0; location < parts.size(); ++location) {
        if (!report.threads[location].in_model) continue;
        const Delay delay = delay_of(report, location, in_calls[location]);
        harm.add(parts[location] = delay.harm, location);
        most_work = std::max(most_work, delay.work);
    }
    if (!(harm.sum > 0)) return;
    for (double& part : parts) part /= harm.sum;
    // The run cannot be shorter than its busiest thread's work. Delays of two partners add up, as each then
    // waits for the other, while those of many threads mostly overlap.
    cost = std::max(0.0, std::min({report.efficiency.recorded - most_work, harm.sum, 2 * harm.max}));
}

}  // namespace rankscope::report
