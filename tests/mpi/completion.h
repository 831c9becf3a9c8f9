#pragma once

#include <mpi.h>

enum { completion_form_count = 8 };

/* Completes all requests through one of the eight Wait and Test functions. */
static inline void complete(int form, MPI_Request* requests, int count) {
    int indices[count + 1];
    int done = 0;
    int flag = 0;
    switch (form) {
        case 0:
            for (int index = 0; index < count; ++index) MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
            break;
        case 1:
            for (int index = 0; index < count; index += flag)
                MPI_Test(&requests[index], &flag, MPI_STATUS_IGNORE);
            break;
        case 2:
            MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
            break;
        case 3:
            while (!flag) MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
            break;
        case 4:
            while (done != MPI_UNDEFINED) MPI_Waitany(count, requests, &done, MPI_STATUS_IGNORE);
            break;
        case 5:
            while (!flag || done != MPI_UNDEFINED)
                MPI_Testany(count, requests, &done, &flag, MPI_STATUS_IGNORE);
            break;
        case 6:
            while (done != MPI_UNDEFINED) MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
            break;
        default:
            while (done != MPI_UNDEFINED) MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    }
}
