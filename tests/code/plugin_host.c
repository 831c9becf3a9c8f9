/* plugin_host LIBRARY...: opens, runs and closes each in turn. */

#include <dlfcn.h>
#include <mpi.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int index = 1; index < argc; ++index) {
        void* library = dlopen(argv[index], RTLD_NOW);
        ((int (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    return MPI_Finalize();
}
