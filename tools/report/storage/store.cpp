#include "tools/report/storage/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <system_error>
#include <utility>

#include "tools/report/storage/packing.hpp"

namespace rankscope::report {
namespace {

// For all other processes together.
constexpr size_t parcel_bytes = 8 << 20;

uint64_t reader_of(const Chunk& chunk, ReadBy readers) {
    switch (readers) {
        case ReadBy::key:
            return chunk.key;
        case ReadBy::high_key:
            return chunk.key >> 32;
        case ReadBy::any:
            return (chunk.key >> 32) + static_cast<uint32_t>(chunk.key) / 2;
        default:
            return 0;
    }
}

[[noreturn]] void refuse(const std::system_error& failure, const std::string& directory) {
    throw std::runtime_error("cannot use a scratch file in " + directory + ": " + failure.code().message() +
                             "; name another directory with --scratch");
}

}  // namespace

Store::Store(std::string directory, size_t memory_budget, ProcessGroup* group)
    : directory_(std::move(directory)), group_(group), memory_left_(static_cast<int64_t>(memory_budget)) {}

const journal::File& Store::scratch_file() {
    const std::lock_guard lock(opening_);
    if (file_) return file_;
    std::string name = directory_ + "/rankscope-scratch-XXXXXX";
    file_ = journal::File(mkostemp(name.data(), O_CLOEXEC));
    if (!file_) journal::throw_errno(name);
    unlink(name.c_str());
    return file_;
}

void Store::keep(Chunk& chunk, const std::byte* bytes) try {
    chunk.is_in_memory = memory_left_ >= chunk.bytes ? 1 : 0;
    if (chunk.is_in_memory != 0) {
        memory_left_ -= chunk.bytes;
        auto* copy = new std::byte[chunk.bytes + packing::slack];
        std::memcpy(copy, bytes, chunk.bytes);
        std::memset(copy + chunk.bytes, 0, packing::slack);
        chunk.address = reinterpret_cast<uintptr_t>(copy);
        return;
    }
    chunk.address = file_size_.fetch_add(chunk.bytes);
    scratch_file().write_at(chunk.address, journal::bytes_of(*bytes, chunk.bytes));
} catch (const std::system_error& failure) {
    refuse(failure, directory_);
}

const std::byte* Store::fetch(const Chunk& chunk) const try {
    if (chunk.is_in_memory != 0) return reinterpret_cast<const std::byte*>(chunk.address);
    std::byte* bytes = packing::thread_buffer(chunk.bytes + packing::slack);
    if (file_.read_at(chunk.address, bytes, chunk.bytes) != chunk.bytes)
        throw std::system_error(EIO, std::generic_category());
    return bytes;
} catch (const std::system_error& failure) {
    refuse(failure, directory_);
}

void Store::release(const Chunk& chunk) {
    if (chunk.is_in_memory == 0) return;
    delete[] reinterpret_cast<std::byte*>(chunk.address);
    memory_left_ += chunk.bytes;
}

// A parcel is a series of chunks, each followed by its bytes.
void Store::distribute(std::vector<Chunk>& chunks, ReadBy readers) {
    if (group_ == nullptr) return;
    const uint32_t processes = group_->processes();
    const std::vector<Chunk> written = std::exchange(chunks, {});
    std::vector<std::deque<const Chunk*>> queues(processes);
    for (const Chunk& chunk : written) {
        if (readers == ReadBy::all) {
            for (auto& queue : queues) queue.push_back(&chunk);
        } else {
            queues[reader_of(chunk, readers) % processes].push_back(&chunk);
        }
    }
    for (const Chunk* own : std::exchange(queues[group_->process()], {})) chunks.push_back(*own);

    for (bool goes_on = true; goes_on;) {
        std::vector<std::string> parcels(processes);
        for (uint32_t other = 0; other < processes; ++other) {
            for (auto& queue = queues[other];
                 !queue.empty() && parcels[other].size() <= parcel_bytes / processes; queue.pop_front()) {
                const Chunk& chunk = *queue.front();
                parcels[other]
                    .append(journal::bytes_of(chunk))
                    .append(journal::bytes_of(*fetch(chunk), chunk.bytes));
                if (readers != ReadBy::all) release(chunk);
            }
        }
        const bool has_more = std::ranges::any_of(queues, [](const auto& queue) { return !queue.empty(); });
        goes_on = group_->exchange(std::move(parcels), has_more,
                                   [&](std::string_view parcel) { unpack_parcel(parcel, chunks); });
    }
}

void Store::unpack_parcel(std::string_view parcel, std::vector<Chunk>& chunks) {
    while (!parcel.empty()) {
        Chunk chunk{};
        std::memcpy(&chunk, parcel.data(), sizeof chunk);
        keep(chunk, reinterpret_cast<const std::byte*>(parcel.data() + sizeof chunk));
        chunks.push_back(chunk);
        parcel.remove_prefix(sizeof chunk + chunk.bytes);
    }
}

}  // namespace rankscope::report
