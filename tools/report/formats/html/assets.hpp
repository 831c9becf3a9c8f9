#pragma once

// The files of this folder, which the build turns into strings.
namespace rankscope::report::page {

extern const char* const markup;
extern const char* const style;
extern const char* const script;

}  // namespace rankscope::report::page
