// Runs the tracer's counter code without MPI, so that it also fits into the guest.
//
//   counter_probe TOML STEP...
//
// The steps are taken in order, with the config that TOML gives:
//   threads=N rounds=N pieces=N   what `count` will do: each thread runs the loop, read after each piece
//   lose=N                        before piece N, give the events' descriptor numbers to another file
//   plan, count                   make the CounterSet; count with it
//   alternate                     count two kinds of stretch in turn, `pieces` of each, and scale them by row
//   hold=N                        take N hardware counters away, as the NMI watchdog takes one
//   seccomp, ordinary             forbid perf_event_open; give up root's privileges
//   verify, check                 as the commands of these names

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <barrier>
#include <cstdio>
#include <map>
#include <thread>

#include "config/text/text.hpp"
#include "preload/counters/thread_counters.hpp"
#include "tests/counters/ordinary_user.hpp"
#include "tests/counters/perf_descriptors.hpp"
#include "tools/counters/known_loops.hpp"
#include "tools/counters/row_scaling.hpp"
#include "tools/counters/trial.hpp"
#include "tools/counters/verify.hpp"

namespace {

using namespace rankscope;
using Numbers = std::map<std::string, uint64_t>;

void forbid_perf_event_open() {
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(rules), rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

void hold_counters(uint64_t count, std::vector<counters::Descriptor>& held) {
    perf_event_attr attr{};
    attr.config = PERF_COUNT_HW_CPU_CYCLES;
    attr.pinned = 1;
    for (uint64_t counter = 0; counter < count; ++counter) held.emplace_back(attr, nullptr, sched_getcpu());
}

void print_plan(const counters::CounterSet& set) {
    for (const std::string& warning : set.warnings()) std::printf("warning\t%s\n", warning.c_str());
    for (const journal::CounterDefinition& own : set.definitions()) {
        std::printf("definition\t%s\t%s\t%s\n", own.name.c_str(),
                    own.time_enabled_index != 0 ? set.definitions()[own.time_enabled_index].name.c_str() : "",
                    own.details.c_str());
    }
}

// Thread t runs t + 1 times the rounds, so that a count on the wrong thread shows.
void count_on_thread(const counters::CounterSet& set, const Numbers& numbers, uint64_t thread, auto meet) {
    counters::ThreadCounters counters(set);
    meet();
    const auto first = counters.read(set.clock().now());
    const std::vector<uint64_t> start(first.begin(), first.end());
    std::vector<uint64_t> latest = start;
    const uint64_t pieces = numbers.at("pieces");
    const uint64_t rounds = numbers.at("rounds") * (thread + 1) / pieces;
    const uint64_t lose = numbers.at("lose");
    uint64_t drops = 0;
    uint64_t readings = 0;
    const auto is_polled = [&](uint32_t member) { return set.definitions()[member].time_enabled_index != 0; };
    const auto polled =
        static_cast<size_t>(std::ranges::find_if(counters.members(), is_polled) - counters.members().begin());
    for (uint64_t piece = 1; piece <= pieces; ++piece) {
        if (piece == lose) {
            for (int number : perf_descriptors()) dup2(STDOUT_FILENO, number);
        }
        if (rounds > 0) tools::counted_loop(rounds);
        if (piece == pieces) counters.skip_interval();
        const uint64_t now = set.clock().now();
        if (!counters.may_have_changed(now)) continue;
        const std::span<const uint64_t> values = counters.read(now);
        readings += polled < values.size() && values[polled] != latest[polled] ? 1 : 0;
        for (size_t slot = 0; slot < values.size(); ++slot)
            drops += values[slot] < std::exchange(latest[slot], values[slot]) ? 1 : 0;
    }
    for (size_t slot = 0; slot < latest.size(); ++slot) {
        std::printf("count\t%lu\t%s\t%lu\n", thread, set.definitions()[counters.members()[slot]].name.c_str(),
                    latest[slot] - start[slot]);
    }
    std::printf("count\t%lu\tdrops\t%lu\ncount\t%lu\treadings\t%lu\n", thread, drops, thread, readings);
    if (!counters.shortfall().empty()) std::printf("warning\t%s\n", counters.shortfall().c_str());
    meet();
}

// While every thread holds its counters, the application sees how many files it can still open.
void count(const counters::CounterSet& set, const Numbers& numbers) {
    std::barrier meeting(static_cast<ptrdiff_t>(numbers.at("threads") + 1));
    const auto meet = [&] { meeting.arrive_and_wait(); };
    std::vector<std::jthread> threads;
    for (uint64_t thread = 0; thread < numbers.at("threads"); ++thread) {
        threads.emplace_back([&, thread] { count_on_thread(set, numbers, thread, meet); });
    }
    meet();
    std::vector<int> files;
    for (int file = 0; files.size() < 256 && (file = dup(STDOUT_FILENO)) >= 0;) files.push_back(file);
    for (int file : files) close(file);
    std::printf("files\t%zu\n", files.size());
    meet();
}

// The first kind is mostly in user space, and the second mostly in the kernel.
void run_stretch(size_t kind, uint64_t rounds) {
    for (uint64_t round = 0; round < rounds; ++round) {
        tools::counted_loop(kind == 0 ? 800 : 330);
        for (int call = 0; call < (kind == 0 ? 3 : 5); ++call) syscall(SYS_getppid);
    }
}

// Prints the kinds as threads 0 and 1.
void alternate(const counters::CounterSet& set, const Numbers& numbers) {
    counters::ThreadCounters counters(set);
    uint64_t last = set.clock().now();
    const auto first = counters.read(last);
    std::vector<uint64_t> latest(first.begin(), first.end());
    std::array<std::vector<double>, 2> sums;
    sums.fill(std::vector<double>(set.definitions().size()));
    std::array<double, 2> ns{};
    const uint64_t stretches = 2 * numbers.at("pieces");
    for (uint64_t stretch = 0; stretch < stretches; ++stretch) {
        run_stretch(stretch % 2, numbers.at("rounds"));
        if (stretch + 1 == stretches) counters.skip_interval();
        const uint64_t now = set.clock().now();
        ns[stretch % 2] += static_cast<double>(now - std::exchange(last, now)) * set.clock().ns_per_tick();
        if (!counters.may_have_changed(now)) continue;
        const std::span<const uint64_t> values = counters.read(now);
        for (size_t slot = 0; slot < values.size(); ++slot) {
            sums[stretch % 2][counters.members()[slot]] +=
                static_cast<double>(values[slot] - std::exchange(latest[slot], values[slot]));
        }
    }
    for (size_t index = 0; index < set.events().size(); ++index) {
        const counters::MeasuredPart& part = set.events()[index].parts.at(0);
        const uint32_t times = set.definitions()[index].time_enabled_index;
        std::vector<tools::RowReadings> rows;
        for (size_t kind = 0; kind < 2; ++kind) {
            const std::vector<double>& own = sums[kind];
            rows.push_back({kind == 0,
                            static_cast<double>(numbers.at("pieces")),
                            ns[kind],
                            own[index],
                            own[times],
                            own[times + 1],
                            {{own[part.count_index], own[part.time_index]}}});
        }
        const std::vector<double> counts = tools::scale_rows(rows);
        for (size_t kind = 0; kind < 2; ++kind) {
            std::printf("count\t%zu\t%s\t%.0f\n", kind, set.events()[index].name.c_str(), counts[kind]);
            std::printf("count\t%zu\tns\t%.0f\n", kind, ns[kind]);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 3) throw std::runtime_error("usage: counter_probe TOML STEP...");
    const config::Config config = config::load("", argv[1]);
    Numbers numbers = {{"threads", 1}, {"rounds", 1000}, {"pieces", 1}, {"lose", 0}};
    std::optional<counters::CounterSet> set;
    std::vector<counters::Descriptor> held;
    bool good = true;
    for (int index = 2; index < argc; ++index) {
        const std::vector<std::string> sides = split(argv[index], '=');
        const std::string& step = sides[0];
        if (sides.size() == 2) numbers[step] = parse_number(sides[1]).value();
        if (step == "hold") hold_counters(numbers[step], held);
        if (step == "seccomp") forbid_perf_event_open();
        if (step == "ordinary") become_ordinary_user();
        if (step == "plan" || (step == "count" && !set)) print_plan(set.emplace(config.counters, Clock()));
        if (step == "count") count(*set, numbers);
        if (step == "alternate") alternate(set.value(), numbers);
        if (step == "verify") good &= tools::verify_counters(config.counters);
        if (step == "check") good &= tools::check_config(config);
    }
    return good ? 0 : 1;
} catch (const std::exception& error) {
    std::printf("error\t%s\n", error.what());
    return 2;
}
