/* Calls on files whose names and sizes the tests know. */

#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static int rank;
static char field[4 << 20];
static const char* argument;
static int opened_early;
/* What the compiler cannot know makes _FORTIFY_SOURCE check at run time. */
static volatile size_t hundred = 100;
static volatile int read_only = O_RDONLY;

static void posix_calls(void) {
    char data[100] = "";
    struct iovec halves[] = {{data, 30}, {data, 20}};
    int file = open("posix", O_WRONLY | O_CREAT, 0640);
    REQUIRE(write(file, data, 100) == 100 && pwrite(file, data, 100, 100) == 100 &&
            writev(file, halves, 2) == 50);
    REQUIRE(fsync(file) == 0 && close(file) == 0);
    struct stat status;
    REQUIRE(stat("posix", &status) == 0 && (status.st_mode & 0700) == 0600 && (status.st_mode & 0137) == 0);

    file = open("posix", read_only);
    REQUIRE(read(file, data, hundred) == 100 && pread(file, data, hundred, 190) == 10 &&
            readv(file, halves, 2) == 50);
    REQUIRE(write(file, data, 1) == -1 && close(file) == 0);
}

static void stdio_calls(void) {
    FILE* file = fopen("stdio", "w");
    for (int line = 0; line < 10000; ++line) fprintf(file, "%4d %.1f %s\n", line, 0.5, "abc"); /* 13 bytes */
    for (int letter = 0; letter < 10000; ++letter) fputc('x', file);
    REQUIRE(fputs(argument, file) >= 0 && fwrite(field, 10, 5, file) == 5 && fclose(file) == 0);

    file = fopen("stdio", "r");
    char text[100];
    int number = 0;
    double half = 0;
    /* NOLINTNEXTLINE(cert-err34-c): fscanf is what is tested */
    for (int line = 0; line < 9998; ++line) REQUIRE(fscanf(file, "%d %lf abc\n", &number, &half) == 2);
    char* line = NULL;
    size_t size = 0;
    REQUIRE(number == 9997 && half == 0.5 && fgets(text, (int)hundred, file) &&
            getline(&line, &size, file) == 13);
    for (int letter = 0; letter < 10000; ++letter) REQUIRE(fgetc(file) == 'x');
    REQUIRE(fread(text, 1, hundred, file) == strlen(argument) + 50 && fclose(file) == 0);
    free(line);
}

/* None of these is a file, though they get the number that one had. */
static void no_files(void) {
    int ends[2];
    char letter = 'x';
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(write(ends[0], &letter, 1) == 1 && read(ends[1], &letter, 1) == 1);
    REQUIRE(close(ends[0]) == 0 && close(ends[1]) == 0);
    FILE* streams[] = {fopen("/dev/null", "w"), fmemopen(field, 100, "w"), stdout};
    for (int index = 0; index < 3; ++index) fprintf(streams[index], "%d\n", index);
    REQUIRE(fclose(streams[0]) == 0 && fclose(streams[1]) == 0);
}

static void every_call(void) {
    posix_calls();
    stdio_calls();
    no_files();
    REQUIRE(write(opened_early, field, 7) == 7);
    const int other = creat("replacement", 0600);
    REQUIRE(dup2(other, opened_early) >= 0 && write(opened_early, field, 9) == 9);
}

static void* write_own_file(void* name) {
    FILE* file = fopen(name, "a");
    REQUIRE(fwrite(field, 1, 1000, file) == 1000 && fclose(file) == 0);
    return NULL;
}

static void threads(void) {
    for (int round = 0; round < 20; ++round) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, write_own_file, "plain") == 0 &&
                pthread_join(thread, NULL) == 0);
    }
#pragma omp parallel num_threads(3)
    write_own_file("team");
}

static void plugin(void) {
    REQUIRE(dlopen(argument, RTLD_LAZY | RTLD_LOCAL) != NULL);
}

static void mpi_io(void) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 1000L * rank, field, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void many_files(void) {
    for (int index = 0; index < 10100; ++index) {
        char name[20];
        snprintf(name, sizeof name, "f%d", index);
        const int file = creat(name, 0600);
        REQUIRE(write(file, field, 1) == 1 && close(file) == 0 && unlink(name) == 0);
    }
}

static void wait_for_ever(int number) {
    (void)number;
    for (;;) pause();
}

/* The last write is past the limit of a file's size, and so raises a signal, whose handler never returns. */
static void hang(void) {
    const off_t limit = (off_t)1 << 40;
    stdio_calls();
    const int stuck = creat("stuck", 0600);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}) == 0 &&
            signal(SIGXFSZ, wait_for_ever) != SIG_ERR);
    alarm(1);
    REQUIRE(pwrite(stuck, field, 1, limit) > 0);
}

__attribute__((noinline)) static void checkpoint(void) {
    FILE* file = fopen(rank == 0 ? "field.0" : "field.1", "w");
    REQUIRE(fwrite(field, 1, sizeof field, file) == sizeof field && fclose(file) == 0);
}

static void steps(int writers) {
    for (int step = 0; step < 30; ++step) {
        if (rank < writers) checkpoint();
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void all_write(void) {
    steps(2);
}

static void one_writes(void) {
    steps(1);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(every_call), SCENARIO(threads),    SCENARIO(plugin),
        SCENARIO(mpi_io),     SCENARIO(many_files), SCENARIO(hang),
        SCENARIO(all_write),  SCENARIO(one_writes), SCENARIO(posix_calls)};
    argument = argc > 2 ? argv[2] : "end";
    opened_early = creat("early", 0600);
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
