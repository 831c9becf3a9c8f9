#pragma once

#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

// Writes one location's POSIX and stdio calls. A batch of small ones becomes one call for each site and
// handle.
class IoEvents {
public:
    IoEvents(LocationWriter& writer, const Part& part) : writer_(writer), part_(part) {}

    void take(const journal::IoEnd& record);
    void take(const journal::FoldedIo& record);

    void end_io_batch() {
        if (!batch_.empty()) [[unlikely]]
            write_batch();
    }

private:
    void write_batch();

    LocationWriter& writer_;
    const Part& part_;
    std::vector<journal::FoldedIo> batch_;
};

}  // namespace rankscope::otf2
