/* An allocator that writes a log while it holds its lock. */

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

void* __libc_malloc(size_t size); /* NOLINT(*reserved-identifier,cert-dcl*): glibc's name */

void* malloc(size_t size) {
    static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    if (pthread_mutex_lock(&mutex) != 0) abort(); /* an ordinary mutex would hang */
    void* memory = __libc_malloc(size);
    if (size == 1234567) {
        const int file = creat("allocations", 0600);
        if (write(file, "big\n", 4) != 4 || close(file) != 0) abort();
    }
    pthread_mutex_unlock(&mutex);
    return memory;
}
