add_traced_program(files files.c MPI::MPI_C OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
add_traced_program(file_habits habits.c MPI::MPI_C Threads::Threads)
add_traced_program(streams streams.cpp MPI::MPI_C)

# The same calls reach the C library under other names, or through other kinds of import.
add_traced_program(files-hardened files.c MPI::MPI_C OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(files-hardened PRIVATE -O2 -fno-plt -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64)
target_link_options(files-hardened PRIVATE LINKER:-z,now,-z,relro)
add_traced_program(file_habits-fixed habits.c MPI::MPI_C Threads::Threads -no-pie)
set_target_properties(file_habits-fixed PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(file_habits-fixed PRIVATE -fno-pie)

add_test_library(file_plugin plugin.c)
add_test_library(io_tool io_tool.c)
add_test_library(passing_tool passing_tool.c ${CMAKE_DL_LIBS})

add_test_library(logging_allocator allocator.c Threads::Threads)
add_traced_program(file_habits-allocator habits.c MPI::MPI_C Threads::Threads)
target_sources(file_habits-allocator PRIVATE allocator.c)
