#pragma once

#include <filesystem>
#include <string_view>

// Copies one of the runs, changes a file of the copy, and returns its directory. Checksums are made to fit,
// or no change would get past them.
//
// The input is "RUN/FILE OFFSET", a line break, and the bytes. They replace the file, except in a .live file,
// which is mostly zeros: there they go to the offset. Throws runtime_error if there is no such file.
std::filesystem::path changed_run(std::string_view input);
