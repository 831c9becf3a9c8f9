/* Another OMPT tool, which only says that it was started. */

#include <stdio.h>

static int initialize(void) {
    return puts("the other tool runs") >= 0;
}

static void finalize(void) {}

void* ompt_start_tool(void) {
    static struct {
        int (*initialize)(void);
        void (*finalize)(void);
        void* data;
    } tool = {initialize, finalize, NULL};
    return &tool;
}
