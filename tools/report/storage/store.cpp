#include "tools/report/storage/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "tools/report/storage/packing.hpp"

namespace rankscope::report {
namespace {

constexpr uint32_t in_memory = UINT32_MAX;

[[noreturn]] void refuse(const std::system_error& failure, const std::string& directory) {
    throw std::runtime_error("cannot use a scratch file in " + directory + ": " + failure.code().message() +
                             "; name another directory with --scratch");
}

}  // namespace

Store::Store(std::string directory, size_t memory_budget, ProcessGroup* group)
    : directory_(std::move(directory)),
      group_(group),
      memory_left_(group != nullptr ? 0 : static_cast<int64_t>(memory_budget)) {}

const journal::File& Store::scratch_file() {
    const std::lock_guard lock(opening_);
    if (file_) return file_;
    if (group_ != nullptr) {
        file_ = journal::File::open(group_->path("data", group_->process()), O_RDWR | O_CREAT);
    } else {
        std::string name = directory_ + "/rankscope-scratch-XXXXXX";
        file_ = journal::File(mkostemp(name.data(), O_CLOEXEC));
        if (!file_) journal::throw_errno(name);
        unlink(name.c_str());
    }
    return file_;
}

void Store::keep(Chunk& chunk, const std::byte* bytes) try {
    if (memory_left_ >= chunk.bytes) {
        memory_left_ -= chunk.bytes;
        auto* copy = new std::byte[chunk.bytes + packing::slack];
        std::memcpy(copy, bytes, chunk.bytes + packing::slack);
        chunk.owner = in_memory;
        chunk.address = reinterpret_cast<uintptr_t>(copy);
        return;
    }
    chunk.owner = group_ != nullptr ? group_->process() : 0;
    chunk.address = file_size_.fetch_add(chunk.bytes);
    scratch_file().write_at(chunk.address, journal::bytes_of(*bytes, chunk.bytes));
} catch (const std::system_error& failure) {
    refuse(failure, directory_);
}

const std::byte* Store::fetch(const Chunk& chunk) const try {
    if (chunk.owner == in_memory) return reinterpret_cast<const std::byte*>(chunk.address);
    // Another process's file is opened for each read, so that their number costs no descriptors.
    journal::File theirs;
    if (group_ != nullptr && chunk.owner != group_->process())
        theirs = journal::File::open(group_->path("data", chunk.owner), O_RDONLY);
    std::byte* bytes = packing::thread_buffer(chunk.bytes + packing::slack);
    if ((theirs ? theirs : file_).read_at(chunk.address, bytes, chunk.bytes) != chunk.bytes)
        throw std::system_error(EIO, std::generic_category());
    return bytes;
} catch (const std::system_error& failure) {
    refuse(failure, directory_);
}

void Store::release(const Chunk& chunk) {
    if (chunk.owner != in_memory) return;
    delete[] reinterpret_cast<std::byte*>(chunk.address);
    memory_left_ += chunk.bytes;
}

void Store::gather(std::vector<Chunk>& chunks) {
    if (group_ == nullptr) return;
    // A network file system shows other hosts only what has been flushed.
    if (!chunks.empty() && fdatasync(file_.descriptor()) != 0)
        refuse({errno, std::generic_category()}, directory_);
    std::vector<Chunk> all;
    group_->all_gather({reinterpret_cast<const char*>(chunks.data()), chunks.size() * sizeof(Chunk)},
                       [&](std::string_view theirs) {
                           const size_t before = all.size();
                           all.resize(before + theirs.size() / sizeof(Chunk));
                           theirs.copy(reinterpret_cast<char*>(all.data() + before), theirs.size());
                       });
    chunks = std::move(all);
}

}  // namespace rankscope::report
