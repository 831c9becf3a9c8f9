#pragma once

// The definitions that every archive has.

#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::otf2 {

void define_paradigms(GlobalDefinitions& definitions);
// In the order of the enumeration Attribute.
void define_attributes(GlobalDefinitions& definitions);

}  // namespace rankscope::otf2
