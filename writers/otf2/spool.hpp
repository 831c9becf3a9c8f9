#pragma once

#include <fcntl.h>

#include <optional>
#include <vector>

#include "writers/journal/file.hpp"

namespace rankscope::otf2 {

// A list that is written once and then read in order. All but its last few kilobytes are in a nameless file.
template <typename T>
class Spool {
public:
    explicit Spool(std::filesystem::path directory) : directory_(std::move(directory)) {}

    void push(const T& value) {
        tail_.push_back(value);
        if (tail_.size() < batch) return;
        if (!file_) {
            const std::filesystem::path path = directory_ / journal::random_name();
            file_ = journal::File::open(path, O_RDWR | O_CREAT | O_EXCL);
            remove(path);
        }
        file_.write_at(batches_++ * batch * sizeof(T),
                       {reinterpret_cast<const char*>(tail_.data()), batch * sizeof(T)});
        tail_.clear();
    }

    class Reader {
    public:
        explicit Reader(const Spool& spool) : spool_(spool) {}

        std::optional<T> next() {
            if (index_ == values_.size() && next_batch_ <= spool_.batches_) load();
            if (index_ == values_.size()) return std::nullopt;
            return values_[index_++];
        }

    private:
        void load() {
            if (next_batch_ == spool_.batches_) {
                values_ = spool_.tail_;
            } else {
                values_.resize(batch);
                spool_.file_.read_at(next_batch_ * batch * sizeof(T), values_.data(), batch * sizeof(T));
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
    static_assert(std::is_trivially_copyable_v<T>);
    static constexpr size_t batch = 32 * 1024 / sizeof(T);

    std::filesystem::path directory_;
    journal::File file_;
    size_t batches_ = 0;
    std::vector<T> tail_;
};

}  // namespace rankscope::otf2
