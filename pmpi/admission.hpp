#pragma once

#include "pmpi/scope.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

enum Name { standard_name, profiling_name };

Thread* admit_unusual(const Function& function, Name name, Caller caller) noexcept;

}  // namespace rankscope::mpi
#pragma GCC visibility pop
