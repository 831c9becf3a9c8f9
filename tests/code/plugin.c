/* Built twice, under two names for its function, and with a main that opens and closes both in turn. */

#include <dlfcn.h>
#include <mpi.h>

#ifdef WORK
void WORK(void) {
    for (volatile long step = 0; step < 200000000; ++step) {
    }
}

int run(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    WORK();
    return 0;
}
#else
int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int index = 1; index < argc; ++index) {
        void* library = dlopen(argv[index], RTLD_NOW);
        ((int (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    return MPI_Finalize();
}
#endif
