#include <omp.h>
#include <unistd.h>

#include <cstdint>
#include <thread>

#include "tests/support/scenarios.h"

namespace {

void add(int& counter, int amount = 1) {
    __atomic_add_fetch(&counter, amount, __ATOMIC_RELAXED);
}

int live_objects = 0;

// It notices a bytewise copy, and a missing destructor.
struct Object {
    Object() { add(live_objects); }
    Object(const Object& other) : value(other.value) { add(live_objects); }
    ~Object() { add(live_objects, -1); }
    bool is_sound() const { return self == this && value == 7; }

    const Object* self = this;
    int value = 7;
};

struct alignas(256) Aligned {
    int value = 9;
};

template <typename Work>
void on_one_of_two(Work work) {
#pragma omp parallel num_threads(2)
#pragma omp single
    work();
}

void copied_objects() {
    on_one_of_two([] {
        Object object;
        for (int index = 0; index < 300; ++index) {
#pragma omp task firstprivate(object) /* copies an object */
            REQUIRE(object.is_sound());
        }
    });
    REQUIRE(live_objects == 0);
}

// Clang 14 does not align a task's copy, with or without a tool.
void over_aligned() {
    on_one_of_two([] {
        Aligned aligned;
        for (int index = 0; index < 20; ++index) {
#pragma omp task firstprivate(aligned) if (index % 2)
            {
                const volatile auto address = reinterpret_cast<uintptr_t>(&aligned);
                printf("%d %d\n", aligned.value, static_cast<int>(address % alignof(Aligned) == 0));
            }
        }
    });
}

void dependences() {
    on_one_of_two([] {
        int value = 0;
        for (int index = 0; index < 50; ++index) {
#pragma omp task depend(inout : value) shared(value)
            REQUIRE(value++ == index);
        }
#pragma omp taskwait depend(in : value)
        REQUIRE(value == 50);
#pragma omp taskwait
    });
}

void undeferred() {
    on_one_of_two([] {
        for (int index = 0, value = 0; index < 10; ++index) {
#pragma omp task if (0) shared(value)
            ++value;
            REQUIRE(value == index + 1);
        }
    });
}

int fibonacci(int n) {
    if (n < 2) return n;
    int first = 0;
    int second = 0;
#pragma omp task untied shared(first)
    first = fibonacci(n - 1);
#pragma omp task untied shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

void untied() {
    on_one_of_two([] { REQUIRE(fibonacci(12) == 144); });
}

void outside_a_team() {
    REQUIRE(fibonacci(5) == 5);
}

void detached() {
    int done = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        Object object;
        omp_event_handle_t own{};
        omp_event_handle_t others{};
#pragma omp task detach(own) firstprivate(object)
        {
            add(done, object.is_sound());
            omp_fulfill_event(own);
        }
#pragma omp task detach(others)
        add(done);
#pragma omp task
        omp_fulfill_event(others);
#pragma omp taskwait
        REQUIRE(done == 2);
    }
}

void reductions() {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
#pragma omp task in_reduction(+ : sum)
    sum += 1;
    REQUIRE(sum == 2);

#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup task_reduction(+ : sum)
    for (int index = 0; index < 10; ++index) {
#pragma omp task in_reduction(+ : sum)
        sum += index;
    }
    REQUIRE(sum == 47);
}

void taskloops() {
    on_one_of_two([] {
        int sum = 0;
        int last = 0;
#pragma omp taskloop num_tasks(8) reduction(+ : sum) lastprivate(last)
        for (int index = 0; index < 100; ++index) sum += last = index;
        REQUIRE(sum == 4950 && last == 99);

        Object object;
        const volatile unsigned long long count = 100;
#pragma omp taskloop num_tasks(4) firstprivate(object) shared(sum)
        for (unsigned long long index = 0; index < count; ++index) add(sum, object.is_sound());
        REQUIRE(sum == 5050);
    });
    REQUIRE(live_objects == 0);
}

void team_in_a_task() {
    omp_set_max_active_levels(2);
    int count = 0;
    on_one_of_two([&] {
#pragma omp task shared(count)
#pragma omp parallel num_threads(2)
#pragma omp task shared(count)
        add(count);
    });
    REQUIRE(count == 2);
}

// The first task cancels the group once the twenty that depend on it exist.
void cancelled_taskgroup() {
    int ran = 0;
    int ready = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
    {
#pragma omp task depend(out : ran)
        {
            while (__atomic_load_n(&ready, __ATOMIC_ACQUIRE) == 0) usleep(100);
#pragma omp cancel taskgroup
        }
        for (int index = 0; index < 20; ++index) {
#pragma omp task depend(in : ran)
            add(ran);
        }
        __atomic_store_n(&ready, 1, __ATOMIC_RELEASE);
    }
    REQUIRE(ran == 0);
}

void cancelled_parallel() {
    for (int round = 0; round < 10; ++round) {
#pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == round % 2) {
                for (int index = 0; index < 5; ++index) {
#pragma omp task
                    usleep(100);
                }
#pragma omp cancel parallel
            }
#pragma omp barrier
            abort();
        }
    }
}

void from_std_threads() {
    std::thread first(undeferred);
    std::thread second(undeferred);
    first.join();
    second.join();
}

void many() {
    const long count = atol(getenv("TASKS"));
    on_one_of_two([&] {
        for (long index = 0; index < count; ++index) {
#pragma omp task
            __asm__ volatile("");
        }
    });
}

}  // namespace

int main(int argc, char** argv) {
    static const Scenario scenarios[] = {SCENARIO(copied_objects),
                                         SCENARIO(over_aligned),
                                         SCENARIO(dependences),
                                         SCENARIO(undeferred),
                                         SCENARIO(untied),
                                         SCENARIO(outside_a_team),
                                         SCENARIO(detached),
                                         SCENARIO(reductions),
                                         SCENARIO(taskloops),
                                         SCENARIO(team_in_a_task),
                                         SCENARIO(cancelled_taskgroup),
                                         SCENARIO(cancelled_parallel),
                                         SCENARIO(from_std_threads),
                                         SCENARIO(many)};
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    return 0;
}
