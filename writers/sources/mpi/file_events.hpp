#pragma once

#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

// Writes the MPI-IO of one location.
class FileEvents {
public:
    FileEvents(LocationWriter& writer, const journal::MpiContents& mpi) : writer_(writer), mpi_(mpi) {}

    void write(const journal::FileOpened& record);
    void write(const journal::FileDropped& record);
    void write(const journal::FileSought& record);
    // `request` is 0 for an access that has none.
    void write(const journal::FileAccessBegun& record, uint64_t request);
    void write(const journal::FileAccessEnded& record);
    void end_request(const journal::RequestEnded& record, uint32_t file, uint64_t request);

private:
    bool is_open_file(uint32_t id) const {
        return mpi_.has_resource(id, journal::ResourceDefinition::open_file);
    }

    LocationWriter& writer_;
    const journal::MpiContents& mpi_;
};

}  // namespace rankscope::otf2
