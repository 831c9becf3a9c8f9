#pragma once

#include <span>

#include "preload/shim/bind.hpp"

namespace rankscope::shim {

// Makes it seem that the shim had never exported those of `slots` that neither `library` nor any library
// behind the shim defines. Only the first call has an effect.
void withdraw_absent(std::span<const Slot> slots, void* library);

}  // namespace rankscope::shim
