/* An OpenMP program without MPI. */

int main(void) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
    return 0;
}
