#pragma once

#include <otf2/otf2.h>

#include <filesystem>

namespace rankscope::otf2 {

[[noreturn]] void throw_write_error(const std::string& cause);
[[noreturn]] void throw_error(OTF2_ErrorCode code);

inline void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS) [[unlikely]]
        throw_error(code);
}

template <typename Object>
Object* check(Object* object) {
    if (object == nullptr) throw_error(OTF2_ERROR_INVALID);
    return object;
}

// An archive that is written by this process alone. Each writer holds one chunk of memory.
class ArchiveWriter {
public:
    ArchiveWriter(const std::filesystem::path& directory, uint64_t definition_chunk_size);

    OTF2_Archive* get() const { return archive_; }

    // Not a destructor: after a failed write the library frees a buffer twice, so an archive that has
    // failed is left open.
    void close();

private:
    OTF2_Archive* archive_;
};

}  // namespace rankscope::otf2
