#include "writers/sources/openmp/vanished_tasks.hpp"

namespace rankscope::otf2 {

void VanishedTasks::find() {
    constexpr uint32_t most_bits = 8 * (8 << 20);  // 8 MiB for a location
    vanished_.resize(journal_.contents().locations.size());
    auto each = [&]<typename Wanted>(std::type_identity<Wanted>, auto act) {
        for (uint32_t location = 0; location < vanished_.size(); ++location) {
            journal::StreamReader(journal_, location).read_all([&]<typename Record>(const Record& record) {
                if constexpr (std::is_same_v<Record, Wanted>) act(location, record);
            });
        }
    };
    each(std::type_identity<journal::TaskCreate>(),
         [&](uint32_t location, const journal::TaskCreate& record) {
             std::vector<bool>& bits = vanished_[location];
             // Generations are given out in order, so one that lies far ahead is damage.
             if (record.generation > bits.size() + journal::buffer_size || record.generation >= most_bits)
                 return;
             if (record.generation >= bits.size()) bits.resize(record.generation + 1);
             bits[record.generation] = record.may_vanish;
         });
    each(std::type_identity<journal::TaskBegin>(),
         [&](uint32_t, const journal::TaskBegin& record) { claim(record.task); });
}

std::optional<bool> VanishedTasks::claim(journal::TaskId task) {
    if (vanished_.empty()) find();
    if (task.creator >= vanished_.size() || task.generation >= vanished_[task.creator].size())
        return std::nullopt;
    const bool vanished = vanished_[task.creator][task.generation];
    vanished_[task.creator][task.generation] = false;
    return vanished;
}

}  // namespace rankscope::otf2
