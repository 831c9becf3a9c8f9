#pragma once

#include <algorithm>

#include "tools/report/model/definitions.hpp"
#include "tools/report/storage/table.hpp"

namespace rankscope::report {

// A table of records with a `begin` and an `end`. It knows the time that each chunk covers, so that a stretch
// can be read without the rest.
template <typename Record>
class Series {
public:
    explicit Series(Store& store) : records_(store), written_extents_(store) {}

    void finish_writing() {
        report::finish_writing(records_, written_extents_);
        extents_.reserve(records_.chunks().size());
        written_extents_.for_each([&](const TimeSpan& extent) { extents_.push_back(extent); });
        written_extents_.clear();
    }

    const Table<Record>& records() const { return records_; }
    // One for each of `chunks`, which are some of the records'.
    std::span<const TimeSpan> extents(std::span<const Chunk> chunks) const {
        return std::span(extents_).subspan(chunks.data() - records_.chunks().data(), chunks.size());
    }

private:
    template <typename>
    friend class SeriesWriter;

    Table<Record> records_;
    Table<TimeSpan> written_extents_;
    std::vector<TimeSpan> extents_;
};

// Writes all the records of one key.
template <typename Record>
class SeriesWriter {
public:
    SeriesWriter(Series<Record>& series, uint64_t key, size_t chunk_records)
        : series_(&series), key_(key), chunk_records_(chunk_records) {}

    [[gnu::always_inline]] void add(Record record) {
        buffer_.emplace_back() = record;
        if (buffer_.size() == chunk_records_) [[unlikely]]
            write_chunk();
    }
    void finish() {
        if (!buffer_.empty()) write_chunk();
        series_->written_extents_.put(key_, 0, extents_);
    }

private:
    [[gnu::noinline]] void write_chunk() {
        TimeSpan extent{UINT64_MAX, 0};
        for (const Record& record : buffer_)
            extent = {std::min(extent.begin, record.begin), std::max(extent.end, record.end)};
        extents_.push_back(extent);
        series_->records_.put(key_, 0, buffer_);
        buffer_.clear();
    }

    Series<Record>* series_;
    uint64_t key_;
    size_t chunk_records_;
    std::vector<Record> buffer_;
    std::vector<TimeSpan> extents_;
};

// Moves forwards through the records of one key, which must be in the order of their ends.
template <typename Record>
class SeriesCursor {
public:
    explicit SeriesCursor(const Series<Record>& series) : series_(&series) {}

    void open(uint64_t key) {
        chunks_ = series_->records().chunks(key);
        extents_ = series_->extents(chunks_);
        next_ = end_ = nullptr;
    }
    // The first record that ends after `time`, or null. The time must not be earlier than the last one given.
    [[gnu::always_inline]] const Record* after(Ticks time) {
        // Most often it is the same as last time, or the one after that.
        if (next_ != end_ && next_->end <= time) ++next_;
        return next_ != end_ && next_->end > time ? next_ : search(time);
    }

private:
    [[gnu::noinline]] const Record* search(Ticks time) {
        const auto is_over = [time](const auto& item) { return item.end <= time; };
        if (next_ == end_ || is_over(end_[-1])) {
            const size_t passed = std::ranges::partition_point(extents_, is_over) - extents_.begin();
            if (passed == chunks_.size()) return next_ = end_ = nullptr;
            series_->records().load(chunks_[passed], loaded_);
            chunks_ = chunks_.subspan(passed + 1);
            extents_ = extents_.subspan(passed + 1);
            next_ = loaded_.data();
            end_ = next_ + loaded_.size();
        }
        return next_ = std::partition_point(next_, end_, is_over);
    }

    const Series<Record>* series_;
    std::span<const Chunk> chunks_;  // those after the loaded one
    std::span<const TimeSpan> extents_;
    std::vector<Record> loaded_;
    const Record* next_ = nullptr;
    const Record* end_ = nullptr;
};

}  // namespace rankscope::report
