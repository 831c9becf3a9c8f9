#pragma once

/* A test program holds several scenarios, and runs the one that its first argument names. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unlike assert, this is there in optimised builds. */
#define REQUIRE(condition)                                                            \
    do {                                                                              \
        if (!(condition)) {                                                           \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                  \
        }                                                                             \
    } while (0)

struct Scenario {
    const char* name;
    void (*run)(void);
};

#define SCENARIO(function) \
    { #function, function }

#define RUN_SCENARIO(scenarios, name) run_scenario(scenarios, sizeof(scenarios) / sizeof(*(scenarios)), name)

static inline void run_scenario(const struct Scenario* scenarios, size_t count, const char* name) {
    while (count > 0 && strcmp(scenarios[count - 1].name, name) != 0) --count;
    REQUIRE(count > 0);
    scenarios[count - 1].run();
}
