add_traced_program(collectives collectives.c MPI::MPI_C)
add_traced_program(point_to_point point_to_point.c MPI::MPI_C)
