#pragma once

// MPI-IO.

#include <filesystem>

#include "pmpi/constructors.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// Ranks may have different working directories. A name with a colon may start with a file system's.
inline std::string full_path(const char* name) {
    std::error_code unknown;
    const std::filesystem::path path = std::filesystem::absolute(name, unknown);
    return unknown || std::string_view(name).find(':') != std::string_view::npos
               ? name
               : path.lexically_normal().string();
}

inline constexpr auto open_file = [](Call& call, auto real, MPI_Comm comm, const char* name, int mode,
                                     MPI_Info info, MPI_File* file) {
    const Communicator& over = call.awaits_all_of(comm);
    const int result = real(comm, name, mode, info, file);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = call.define([&](journal::JournalWriter& journal) {
        return communicators::add_resource(
            journal, bits(*file), over,
            {0, journal::ResourceDefinition::open_file, over.id, full_path(name), false});
    });
    auto flag = [&](int mpi_flag, uint32_t otf2_flag) { return (mode & mpi_flag) != 0 ? otf2_flag : 0; };
    call.record(
        journal::FileOpened{call.returned(), id,
                            static_cast<uint8_t>(flag(MPI_MODE_RDONLY, OTF2_IO_ACCESS_MODE_READ_ONLY) |
                                                 flag(MPI_MODE_WRONLY, OTF2_IO_ACCESS_MODE_WRITE_ONLY) |
                                                 flag(MPI_MODE_RDWR, OTF2_IO_ACCESS_MODE_READ_WRITE)),
                            flag(MPI_MODE_CREATE, OTF2_IO_CREATION_FLAG_CREATE) |
                                flag(MPI_MODE_EXCL, OTF2_IO_CREATION_FLAG_EXCLUSIVE) |
                                flag(MPI_MODE_UNIQUE_OPEN, OTF2_IO_CREATION_FLAG_UNIQUE) |
                                flag(MPI_MODE_SEQUENTIAL, OTF2_IO_CREATION_FLAG_NO_SEEK),
                            flag(MPI_MODE_APPEND, OTF2_IO_STATUS_FLAG_APPEND) |
                                flag(MPI_MODE_DELETE_ON_CLOSE, OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE)});
    return result;
};

inline constexpr auto close_file = [](Call& call, auto real, MPI_File* file) {
    return release(call, real, file, [&](uint32_t id) {
        call.record(journal::FileDropped{call.returned(), id, false});
    });
};

inline constexpr auto delete_file = [](Call& call, auto real, const char* name, MPI_Info info) {
    const int result = real(name, info);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = call.define([&](journal::JournalWriter& journal) {
        return communicators::add_deleted_file(journal, full_path(name));
    });
    call.record(journal::FileDropped{call.returned(), id, true});
    return result;
};

// Asking for the shared pointer may lock a file or communicate, so the result of moving it stays unknown.
template <bool is_shared>
inline constexpr auto seek = [](Call& call, auto real, MPI_File file, MPI_Offset offset, int whence) {
    const int result = real(file, offset, whence);
    if (result != MPI_SUCCESS) return result;
    const journal::Time returned = call.returned();
    MPI_Offset position = whence == MPI_SEEK_SET ? offset : static_cast<MPI_Offset>(OTF2_UNDEFINED_UINT64);
    if (!is_shared) library.File_get_position(file, &position);
    const OTF2_IoSeekOption origin = whence == MPI_SEEK_SET   ? OTF2_IO_SEEK_FROM_START
                                     : whence == MPI_SEEK_CUR ? OTF2_IO_SEEK_FROM_CURRENT
                                                              : OTF2_IO_SEEK_FROM_END;
    call.record(journal::FileSought{returned, communicators::find(file).id, offset, origin,
                                    static_cast<uint64_t>(position)});
    return result;
};

// Calls `real` with a status in place of the last argument, and gives the bytes that the status then has.
template <typename... Arguments>
std::pair<int, uint64_t> with_status(auto real, Arguments... arguments) {
    std::tuple all(arguments...);
    Status status(from_end<0>(arguments...));
    std::get<sizeof...(Arguments) - 1>(all) = status.get();
    const int result = std::apply(real, all);
    return {result, result == MPI_SUCCESS ? bytes(*status.get()) : 0};
}

// The arguments are an offset or none, a buffer, a count, a type, and then a status, a request, or nothing
// for the first half of a split collective.
template <OTF2_IoOperationMode mode, OTF2_IoOperationFlag flags>
inline constexpr auto access_file = [](Call& call, auto real, MPI_File file, auto first, auto... rest) {
    constexpr bool blocks = ends_with<MPI_Status*, decltype(rest)...>;
    constexpr bool has_request = ends_with<MPI_Request*, decltype(rest)...>;
    int result = MPI_SUCCESS;
    uint64_t done = 0;
    if constexpr (blocks) {
        std::tie(result, done) = with_status(real, file, first, rest...);
    } else {
        result = real(file, first, rest...);
    }
    if (result != MPI_SUCCESS) return result;

    constexpr size_t type_from_end = blocks || has_request ? 1 : 0;
    journal::FileAccessBegun begun{
        call.returned(),
        communicators::find(file).id,
        mode,
        flags | (blocks ? OTF2_IO_OPERATION_FLAG_NONE : OTF2_IO_OPERATION_FLAG_NON_BLOCKING),
        journal::FileAccessBegun::no_offset,
        bytes(from_end<type_from_end + 1>(rest...), from_end<type_from_end>(rest...))};
    if constexpr (!std::is_pointer_v<decltype(first)>) begun.offset = first;
    if constexpr (has_request)
        call.record_request(
            journal::TransferPosted{begun.time, handle(*from_end<0>(rest...)), true, begun.file});
    call.record(begun);
    if (blocks) call.record(journal::FileAccessEnded{begun.time, begun.file, false, done});
    return result;
};

inline constexpr auto end_split_access = [](Call& call, auto real, MPI_File file, auto buffer,
                                            MPI_Status* status) {
    const auto [result, done] = with_status(real, file, buffer, status);
    if (result == MPI_SUCCESS)
        call.record(journal::FileAccessEnded{call.returned(), communicators::find(file).id, true, done});
    return result;
};

inline constexpr auto sync_file = [](Call& call, auto real, MPI_File file) {
    const int result = real(file);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = communicators::find(file).id;
    call.record(journal::FileAccessBegun{call.returned(), id, OTF2_IO_OPERATION_MODE_FLUSH,
                                         OTF2_IO_OPERATION_FLAG_COLLECTIVE,
                                         journal::FileAccessBegun::no_offset, 0});
    call.record(journal::FileAccessEnded{call.returned(), id, false, 0});
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
