#pragma once

#include <fcntl.h>

#include <memory>
#include <optional>
#include <vector>

#include "writers/journal/file.hpp"

namespace rankscope::otf2 {

// A nameless file that all spools share, so that a process with many threads needs no more descriptors.
struct SpoolFile {
    journal::File file;
    uint64_t size = 0;

    static std::shared_ptr<SpoolFile> shared(const std::filesystem::path& directory) {
        thread_local std::weak_ptr<SpoolFile> in_use;
        if (auto existing = in_use.lock()) return existing;
        const std::filesystem::path path = directory / journal::random_name();
        auto made =
            std::make_shared<SpoolFile>(SpoolFile{journal::File::open(path, O_RDWR | O_CREAT | O_EXCL)});
        remove(path);
        in_use = made;
        return made;
    }
};

// A list that is written once and then read in order. All but its last few kilobytes are in a file.
template <typename T>
class Spool {
public:
    explicit Spool(std::filesystem::path directory) : directory_(std::move(directory)) {}

    void push(const T& value) {
        tail_.push_back(value);
        if (tail_.size() < batch) return;
        if (!shared_) shared_ = SpoolFile::shared(directory_);
        shared_->file.write_at(batches_.emplace_back(shared_->size), journal::bytes_of(tail_.front(), batch));
        shared_->size += batch * sizeof(T);
        tail_.clear();
    }

    class Reader {
    public:
        explicit Reader(const Spool& spool) : spool_(spool) {}

        std::optional<T> next() {
            if (index_ == values_.size() && next_batch_ <= spool_.batches_.size()) load();
            if (index_ == values_.size()) return std::nullopt;
            return values_[index_++];
        }

    private:
        void load() {
            if (next_batch_ == spool_.batches_.size()) {
                values_ = spool_.tail_;
            } else {
                values_.resize(batch);
                spool_.shared_->file.read_at(spool_.batches_[next_batch_], values_.data(), batch * sizeof(T));
            }
            ++next_batch_;
            index_ = 0;
        }

        const Spool& spool_;
        std::vector<T> values_;
        size_t index_ = 0;
        size_t next_batch_ = 0;
    };

private:
    static constexpr size_t batch = size_t{32} * 1024 / sizeof(T);

    std::filesystem::path directory_;
    std::shared_ptr<SpoolFile> shared_;
    std::vector<uint64_t> batches_;  // their offsets
    std::vector<T> tail_;
};

}  // namespace rankscope::otf2
