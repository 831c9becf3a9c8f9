// Takes over the numbers of the tracer's perf events halfway, and checks that what it put there is left
// alone. In each half, each of two threads uses 50 ms of CPU time, and the master changes its CPU 10 times.

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>

#include "tests/counters/perf_descriptors.hpp"
#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

namespace {

std::vector<int> taken;

void move_to_another_cpu() {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t others = allowed;
    CPU_CLR(sched_getcpu(), &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

void run_a_half() {
    for (int round = 0; round < 10; ++round) {
        move_to_another_cpu();
#pragma omp parallel num_threads(2)
        compute(0.005);
    }
}

void take(std::vector<int> numbers, int own) {
    REQUIRE(!numbers.empty() && own >= 0);
    taken = std::move(numbers);
    for (int number : taken) REQUIRE(dup2(own, number) == number);
}

void require_all_open() {
    for (int number : taken) REQUIRE(fcntl(number, F_GETFD) >= 0);
}

// The tracer closes its events in a forked child, here before it has tried to read them.
void go_on() {
    if (fork() == 0) {
        require_all_open();
        _exit(0);
    }
    int status = 1;
    REQUIRE(wait(&status) > 0 && status == 0);
    run_a_half();
    require_all_open();
}

void go_on_with_a_file(std::vector<int> numbers) {
    take(std::move(numbers), open("/proc/self/exe", O_RDONLY));
    go_on();
    REQUIRE(lseek(taken[0], 0, SEEK_CUR) == 0);
}

void nothing() {
    go_on();
}

void for_a_file() {
    go_on_with_a_file(perf_descriptors());
}

void all_numbers() {
    std::vector<int> numbers(200);
    std::iota(numbers.begin(), numbers.end(), STDERR_FILENO + 1);
    go_on_with_a_file(numbers);
}

// It has the same inode as a perf event, and a read would empty it.
void for_an_eventfd() {
    const std::vector<int> numbers = perf_descriptors();
    take(numbers, eventfd(7, EFD_NONBLOCK));
    go_on();
    eventfd_t value = 0;
    REQUIRE(eventfd_read(taken[0], &value) == 0 && value == 7);
}

// Its answer has the size that the tracer expects of a group of one.
void for_a_perf_event() {
    const std::vector<int> numbers = perf_descriptors();
    perf_event_attr attr{};
    attr.size = sizeof attr;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_TASK_CLOCK;
    attr.exclude_kernel = 1;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    take(numbers, static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)));
    go_on();
}

// One thread's new event may get the number that another's had. Neither may get that of standard input.
void only_closes() {
    for (int number : perf_descriptors()) close(number);
    close(STDIN_FILENO);
    go_on();
    REQUIRE(open("/dev/null", O_RDONLY) == STDIN_FILENO);
}

void leaves_no_room() {
    const std::vector<int> numbers = perf_descriptors();
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    take(numbers, STDOUT_FILENO);
    const rlimit none{0, limit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    go_on();
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
    static const Scenario scenarios[] = {
        SCENARIO(nothing),          SCENARIO(for_a_file),  SCENARIO(all_numbers),   SCENARIO(for_an_eventfd),
        SCENARIO(for_a_perf_event), SCENARIO(only_closes), SCENARIO(leaves_no_room)};
    run_a_half();
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    return 0;
}
