/* Kills the process in place of a rename, after as many as RENAMES says. */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int rename(const char* from, const char* to) {
    static int done;
    if (done++ == atoi(getenv("RENAMES"))) raise(SIGKILL);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
