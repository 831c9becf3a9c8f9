"""Makes small MPI and OpenMP programs in C, each with one planted problem among random steps that have none.

Work is sleeping, so that it holds with more threads than cores. Each thread prints how long it worked while it was
recorded, from MPI_Init to MPI_Finalize. A pause does not cover parallel regions."""

import random

PLANTED_MS = 70
ROUNDS = 3

PRELUDE = """#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>
static int rank, ranks = 1, counting, paused, out, in;
static double worked[2];
static void work(int milliseconds) {
    const double start = omp_get_wtime();
    usleep(1000 * milliseconds);
    if (counting && (!paused || omp_in_parallel())) worked[omp_get_thread_num()] += omp_get_wtime() - start;
}
#define WORLD MPI_COMM_WORLD
#define NEXT (rank + 1) % ranks
#define PREVIOUS (rank + ranks - 1) % ranks
#define SEND(to) MPI_Send(&out, 1, MPI_INT, to, 0, WORLD)
#define RECEIVE(from) MPI_Recv(&in, 1, MPI_INT, from, 0, WORLD, MPI_STATUS_IGNORE)
#define SUM MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD)
static void wrapper(void) { SUM; }
int main(int argc, char** argv) {"""

# Each is some lines, in which {} stands for a little work.
MPI_STEPS = [
    ["{}", "SUM;"],
    ["{}", "wrapper();"],
    ["{}", "MPI_Bcast(&out, 1, MPI_INT, 0, WORLD);"],
    ["{}", "MPI_Barrier(MPI_COMM_SELF);"],
    ["{}", "if (rank % 2) MPI_Barrier(WORLD);", "else MPI_Barrier(WORLD);"],
    ["{}", "MPI_Sendrecv(&out, 1, MPI_INT, NEXT, 0, &in, 1, MPI_INT, PREVIOUS, 0, WORLD, MPI_STATUS_IGNORE);"],
    ["{}", "if (rank == 0) SEND(NEXT);", "RECEIVE(PREVIOUS);", "if (rank != 0) SEND(NEXT);"],
    ["MPI_Irecv(&in, 1, MPI_INT, PREVIOUS, 0, WORLD, &request);", "SEND(NEXT);", "{}",
     "MPI_Wait(&request, MPI_STATUS_IGNORE);"],
]
OPENMP_STEPS = [
    ["#pragma omp parallel", "{}"],
    ["#pragma omp parallel", "{", "{}", "#pragma omp barrier", "{}", "}"],
    ["#pragma omp parallel", "{", "#pragma omp critical", "work(1);", "}"],
    ["#pragma omp parallel", "{", "#pragma omp task", "{}", "}"],
    ["#pragma omp parallel for schedule(dynamic)", "for (int index = 0; index < 2; ++index)", "{}"],
]
CAUSE = " /* cause */"


class Program:
    """`kinds` and `culprit` are those of the finding that must come first. Its cause has an end at `line`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        plants = [self.slow_rank, self.slow_thread, self.late_sender, self.serial_code]
        plant = plants[seed % len(plants)]
        of_threads = plant in (self.slow_thread, self.serial_code)
        self.ranks = self.random.choice([0, 1, 2] if of_threads else [2, 3])  # 0 for a program without MPI
        self.threads = 2 if of_threads else self.random.choice([1, 2])
        self.pauses = self.ranks > 0 and self.random.random() < 0.5

        steps = [self.step() for _ in range(self.random.randint(1, 4))]
        steps.insert(self.random.randint(0, len(steps)), plant())
        if self.threads > 1:
            steps.append(self.filled(OPENMP_STEPS[0]))
        if self.pauses:
            steps.insert(self.random.randint(0, len(steps)), self.pause())
        lines = [*PRELUDE.splitlines(), "MPI_Request request;"]
        if self.ranks > 0:
            lines += [*self.decoy(), "MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &in);",
                      "MPI_Comm_rank(WORLD, &rank);", "MPI_Comm_size(WORLD, &ranks);"]
        lines += ["counting = 1;", f"for (int round = 0; round < {ROUNDS}; ++round) {{", *sum(steps, []), "}"]
        if self.ranks > 0:
            lines += ["counting = 0;", "MPI_Finalize();", *self.decoy()]
        lines += ['printf("%d %f %f\\n", rank, worked[0], worked[1]);', "}"]
        self.text = "\n".join(lines) + "\n"
        self.line = next(number for number, line in enumerate(lines, 1) if line.endswith(CAUSE))

    def filled(self, lines):
        return [line.replace("{}", f"work({self.random.randint(1, 3)});") for line in lines]

    def step(self):
        return self.filled(self.random.choice(MPI_STEPS * (self.ranks > 1) + OPENMP_STEPS * (self.threads > 1)))

    def decoy(self):
        """Serial and uneven work that is larger than the planted one, for where it must not count."""
        if self.random.random() < 0.5:
            return []
        team = ["#pragma omp parallel", "work(1 + 30 * omp_get_thread_num());"] * (self.threads > 1)
        return [*team, f"work({(ROUNDS + 1) * PLANTED_MS});", *team]

    def pause(self):
        return ["if (round == 1) {", "MPI_Barrier(WORLD);", "MPI_Pcontrol(0);", "paused = 1;",
                f"work(rank == 0 ? {(ROUNDS + 1) * PLANTED_MS} : 1);", *self.step(), "MPI_Barrier(WORLD);", "paused = 0;",
                "MPI_Pcontrol(1);", "}"]

    def slow_rank(self):
        self.kinds, self.culprit = {"collective", "imbalance"}, {"rank": self.random.randrange(self.ranks)}
        return ["MPI_Barrier(WORLD);", f"work(rank == {self.culprit['rank']} ? {PLANTED_MS} : 1);",
                self.random.choice(["SUM;", "MPI_Barrier(WORLD);"]) + CAUSE]

    def late_sender(self):
        self.kinds, self.culprit = {"late_sender", "imbalance"}, {"rank": self.random.randrange(self.ranks)}
        late = self.culprit["rank"]
        return ["MPI_Barrier(WORLD);", f"work(rank == {late} ? {PLANTED_MS} : 1);", f"if (rank != {late}) RECEIVE({late});",
                "else for (int to = 0; to < ranks; ++to) if (to != rank) SEND(to);" + CAUSE]

    def slow_thread(self):
        self.kinds, self.culprit = {"omp_barrier", "imbalance"}, {"thread": self.random.randrange(2)}
        return ["#pragma omp parallel" + CAUSE, f"work(omp_get_thread_num() == {self.culprit['thread']} ? {PLANTED_MS} : 1);"]

    def serial_code(self):
        self.kinds, self.culprit = {"idle_threads"}, {"thread": 0}
        return [*self.filled(OPENMP_STEPS[0]), f"work({PLANTED_MS});", "#pragma omp parallel" + CAUSE, "work(1);"]
