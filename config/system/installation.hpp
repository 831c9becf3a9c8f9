#pragma once

#include <filesystem>

namespace rankscope {

std::filesystem::path installation_prefix();

}  // namespace rankscope
