#pragma once

#include <functional>
#include <string>
#include <vector>

namespace rankscope::tools {

using Evaluate = std::function<double(const std::vector<double>&)>;

// Compiles an expression in the variables e0, e1, ... Throws std::runtime_error.
// This is the one export of a module that is opened only when needed: muParser brings libgomp, which obeys
// OMP_PROC_BIND as it loads, and would so bind `rankscope run` and the job that it starts to one core.
extern "C" void rankscope_compile_formula(const std::string& expression, size_t variables, Evaluate& result);

}  // namespace rankscope::tools
