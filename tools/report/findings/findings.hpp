#pragma once

#include "tools/report/analysis/time_steps.hpp"
#include "tools/report/findings/evidence.hpp"

namespace rankscope::report {

// Puts the largest losses of an otherwise complete report into words, with the largest gain first. On the way
// it finds the time steps, and the efficiencies that need a replay.
std::vector<Finding> make_findings(const Plan& plan, const Tables& tables, const RowMaps& maps,
                                   const States& states, TimeSpan focus, Report& report);

// Each of these adds the losses of one sort. `states` are indices of wait states, the longest first.

// Removes from `states` those that go with a call's own time.
void explain_call_times(const Evidence& evidence, std::vector<uint32_t>& states,
                        std::vector<Explanations>& losses);
void explain_rank_waits(const Evidence& evidence, const std::vector<uint32_t>& states,
                        std::vector<Explanations>& losses);
void explain_thread_waits(const Evidence& evidence, const std::vector<uint32_t>& states,
                          std::vector<Explanations>& losses);
// Removes from `states` those that wait for a rank's I/O.
void explain_io(const Evidence& evidence, std::vector<uint32_t>& states, std::vector<Explanations>& losses);
void explain_serial_code(const Evidence& evidence, std::vector<Explanations>& losses);
void explain_slow_steps(const Evidence& evidence, const StepTimes& times, std::vector<Explanations>& losses);
// Totals have no waits to go by, but the spread of a section's time over ranks or a team shows an imbalance.
void explain_imbalances(const Evidence& evidence, std::vector<Explanations>& losses);

// Replays the run with each remedy, and gives each loss the explanation that its gains bear out.
std::vector<Finding> predict_gains(const Plan& plan, const Evidence& evidence, TimeSpan focus,
                                   std::vector<Explanations> losses, Efficiency& efficiency);

// What it costs cannot be measured.
std::optional<Finding> find_migration(const Report& report);

// The time lost by waiting for a CPU: to the job's own threads where they outnumber their CPUs, and to other
// work. What is no finding may become a note.
std::vector<Finding> judge_placement(Report& report);

// The functions in which all ranks sleep, outside MPI and file calls.
std::vector<Finding> find_blocking(const Report& report);

// If the archive tells of a deadlock, that becomes the first of the findings.
void put_deadlock_first(Report& report);

// What waiting for a CPU has cost the run, whoever had the CPU meanwhile.
struct CpuDelay {
    explicit CpuDelay(const Report& report);

    double cost = 0;  // in wall time
    // Each location's part in it. They add up to 1.
    std::vector<double> parts;
};

inline constexpr char barrier_advice[] =
    "Remove it, unless it guards a shared file, shared memory or a timer: messages and collectives keep "
    "their own order.";
inline constexpr char schedule_advice[] =
    "Use schedule(dynamic) or schedule(guided) for the loop, or cut the work into smaller tasks.";

// As in "Move some of that work from rank 0 to ranks 1-3, ...".
std::string decomposition_advice(const std::string& from, const std::string& to);
// As in "Rank 0 spends 0.31 s more in extra (oe.c:8)", or else "Rank 0 works 0.31 s longer".
std::string extra_work(const Report& report, const Finding& finding, const std::string& who, bool is_plural,
                       double extra);
// A sentence on the finding's functions after the first, which it must have. Empty if there are none.
std::string further_functions(const Report& report, const Finding& finding);

// Which functions a finding names. They are named only on evidence: a wrong one is worse than none.

// How much more time a function takes in one place than in another, by its samples.
struct Estimate {
    double time = 0;
    double variance = 0;
    double in_cause = 0;  // all the time that the function has in the finding's stretch

    void add(const Sampling::Time& sampled, double weight) {
        time += weight * sampled.time;
        variance += weight * weight * sampled.variance;
    }
};

// Adds the functions whose estimates are large and certain. `to_explain` is the most that all of them
// together can account for.
void name_functions(const Report& report, const std::map<uint32_t, Estimate>& estimates, double to_explain,
                    Finding& finding);

// Adds the functions that whichever thread is late runs, before each of the finding's waits.
void name_moving_functions(const Evidence& evidence, Finding& finding);

// Steps that are compared with each other, in the order of time.
struct SlowSteps {
    std::vector<TimeSteps::Span> slow;
    std::vector<TimeSteps::Span> usual;

    // The number of slow steps for each usual one.
    double slow_for_usual() const;
    // The seconds by which the slow steps exceed as many usual ones.
    double excess() const;
};

// Adds the functions that take longer in the slow steps.
void name_slower_functions(const Evidence& evidence, const SlowSteps& steps, Finding& finding);

// Adds the functions in which the culprit spends more than the `waiters` do, over the whole section that has
// the finding's cause. `waiters` are locations, with the time that each lost.
void name_extra_functions(const Report& report, const std::vector<uint32_t>& sections,
                          std::vector<Share> waiters, Finding& finding);

// Adds the functions that take up the finding's cause, a stretch that only master threads run.
void name_serial_functions(const Report& report, Finding& finding);

}  // namespace rankscope::report
