#include "tools/report/replay/call_stream.hpp"

namespace rankscope::report {

void CallStream::load(uint64_t block) {
    block_ = block;
    table_->load_all(pair_key(location_, block), dependencies_);
    first_.assign(size_t{1} << block_bits_, none);
    next_.resize(dependencies_.size());
    for (uint32_t index = 0; index < dependencies_.size(); ++index)
        next_[index] = std::exchange(first_[dependencies_[index].step() & (first_.size() - 1)], index);
}

}  // namespace rankscope::report
