/* Makes barriers from random call paths, through frames of all kinds, and prints each path, the innermost
 * function first. Frames grow and shrink by a few fixed steps, so that calls often have the same stack
 * pointer, with the return addresses of earlier paths left in the arrays, which nobody writes to. */

#include <alloca.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define STEP(name, frame)                                                        \
    __attribute__((noinline)) static void name(int depth) {                      \
        frame;                                                                   \
        names[depth] = #name;                                                    \
        depth == 0 ? (void)MPI_Barrier(MPI_COMM_SELF) : steps[depth](depth - 1); \
        KEEP(memory);                                                            \
    }

enum { most_depth = 4 };
static const char* names[most_depth + 1];
static void (*steps[most_depth + 1])(int depth);
static size_t sizes[most_depth + 1];

STEP(small, char memory[8])
STEP(large, char memory[264])
STEP(growing, char memory[sizes[depth]])
STEP(growing_too, char memory[sizes[depth]])
STEP(aligned, _Alignas(64) char memory[64])
STEP(aligned_and_growing, _Alignas(64) char memory[64]; KEEP(alloca(sizes[depth])))

__attribute__((noinline)) static void make_calls(void) {
    static void (*const kinds[])(int) = {small, large, growing, growing_too, aligned, aligned_and_growing};
    static unsigned seed = 1;
    for (int call = 0; call < 2000; ++call) {
        const int depth = 1 + rand_r(&seed) % (most_depth - 1);
        for (int level = 0; level <= most_depth; ++level) {
            steps[level] = kinds[rand_r(&seed) % 6];
            sizes[level] = 256 << rand_r(&seed) % 2;
        }
        steps[0](depth);
        for (int level = 0; level <= depth; ++level) printf("%s ", names[level]);
        puts("make_calls");
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    make_calls();
    /* And once more as a coroutine, on a stack that is not the thread's. */
    static ucontext_t coroutine, home;
    static char stack[1 << 20];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, make_calls, 0);
    swapcontext(&home, &coroutine);
    return MPI_Finalize();
}
