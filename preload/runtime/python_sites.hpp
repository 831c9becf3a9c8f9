#pragma once

#include <tsl/robin_map.h>

#include <memory>

#include "preload/runtime/region.hpp"

namespace rankscope {

class Python;
class Thread;

// Tells one thread's calls apart by their Python frames. All calls of a script have much the same native
// path.
class PythonSites {
public:
    // Null if the process has no Python that can be read.
    static std::unique_ptr<PythonSites> create();
    explicit PythonSites(const Python& python) : python_(python) {}

    // Gives `native`, the site by the native frames alone, if the thread is not running Python code.
    uint32_t refine(Thread& thread, const Region& region, const Caller& caller, uint32_t native) noexcept;

private:
    uint32_t learn(Thread& thread, const Region& region, const Caller& caller, uint32_t native,
                   uint64_t state);

    const Python& python_;
    size_t depth_ = 32;
    tsl::robin_map<uint64_t, uint32_t, std::identity> sites_;  // by a hash of `native` and the frames
};

}  // namespace rankscope
