#pragma once

#include <string>
#include <vector>

namespace rankscope {

// Starts a program that the application's `wait` never finds, and whose end sends it no signal. It gets all
// signals blocked, no preloads, and `descriptors` as its 0, 1, 2 and so on; -1 stands for /dev/null.
void start_hidden_process(const std::string& program, const std::vector<int>& descriptors);

}  // namespace rankscope
