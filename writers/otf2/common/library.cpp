#include "writers/otf2/common/library.hpp"

#include <cstdlib>

#include "writers/otf2/common/errors.hpp"
#include "writers/otf2/common/event_file.hpp"

namespace rankscope::otf2 {
namespace {

OTF2_FlushType always_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) {
    return OTF2_FLUSH;
}

// Refusing a second chunk makes the library flush the first.
void* allocate_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, uint64_t size) {
    return *chunk == nullptr ? *chunk = std::malloc(size) : nullptr;
}

void free_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, bool) {
    std::free(*chunk);
    *chunk = nullptr;
}

const OTF2_FlushCallbacks flush_callbacks = {always_flush, nullptr};
const OTF2_MemoryCallbacks memory_callbacks = {allocate_chunk, free_chunk};

}  // namespace

void throw_write_error(const std::string& cause) {
    throw std::runtime_error("cannot write the archive: " + cause);
}

void throw_error(OTF2_ErrorCode code) {
    throw_write_error(
        OTF2_Error_GetDescription(first_error().code != OTF2_SUCCESS ? first_error().code : code));
}

ArchiveWriter::ArchiveWriter(const std::filesystem::path& directory, uint64_t definition_chunk_size) {
    watch_for_errors();
    archive_ = check(OTF2_Archive_Open(directory.c_str(), archive_files::name, OTF2_FILEMODE_WRITE,
                                       EventFile::chunk_size, definition_chunk_size, OTF2_SUBSTRATE_POSIX,
                                       OTF2_COMPRESSION_NONE));
    check(OTF2_Archive_SetFlushCallbacks(archive_, &flush_callbacks, nullptr));
    check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory_callbacks, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
}

void ArchiveWriter::close() {
    check(first_error().code);
    check(OTF2_Archive_Close(archive_));
    check(first_error().code);
}

}  // namespace rankscope::otf2
