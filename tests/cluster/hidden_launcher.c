/* Preloaded after rankscope. A test hides the real launcher's variables from the tracer under the prefix
 * HIDDEN_, and sets those of the launcher that it plays. This puts the real ones back for MPI. */

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char prefix[] = "HIDDEN_";

static char* find_hidden(void) {
    for (char** entry = environ; *entry != NULL; ++entry) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0) return strdup(*entry);
    }
    return NULL;
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
    for (char* name = find_hidden(); name != NULL; name = find_hidden()) {
        char* equals = strchr(name, '=');
        *equals = '\0';
        setenv(name + strlen(prefix), equals + 1, 1);
        unsetenv(name);
        free(name);
    }
    return PMPI_Init_thread(argc, argv, required, provided);
}
