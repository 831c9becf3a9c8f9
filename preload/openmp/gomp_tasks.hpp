#pragma once

// libgomp runs a task by calling a function with a block of arguments. Ours is called instead, and finds
// the application's in a header that it has put before the block.

#include <alloca.h>

#include <cstring>

#include "preload/openmp/gomp_call.hpp"
#include "preload/openmp/hand_over.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::openmp::gomp {

enum TaskFlag : unsigned { untied = 1, has_reductions = 1U << 12, detached = 1U << 13 };

// The first five arguments of GOMP_task and GOMP_taskloop.
struct TaskArguments {
    Word body;
    Word data;
    Word construct;  // fills a new block from `data`; if it is 0, `data` is a block that may be copied
    Word size;
    Word alignment;
};

// libgomp writes a detached task's event, or a loop's bounds, at the start of the block. It reads a loop's
// reductions from the third word.
struct SharedWords {
    Word words[3];
    uint32_t written;
};
// Other tasks do without, since each cache line counts when another thread takes the task.
struct NoSharedWords {};

template <typename Shared>
struct TaskHeader : Shared {
    static constexpr bool shares_words = std::is_same_v<Shared, SharedWords>;
    Body body;
    Task task;
    uint32_t block_offset;
};

// Stands for `data` where the application has a function that constructs the block.
template <typename Header>
struct TaskRecipe {
    Header header;
    void (*construct)(void* block, void* data);
    void* data;
    bool has_event;
};

template <typename Header>
[[gnu::flatten]] void run_task(void* start) {
    to_task.take();
    const auto& header = *static_cast<const Header*>(start);
    char* block = static_cast<char*>(start) + header.block_offset;
    if constexpr (Header::shares_words) std::memcpy(block, header.words, header.written * sizeof(Word));
    Thread* thread = Thread::current();
    if (thread == nullptr) return header.body(block);

    begin_task(*thread, header.task);
    const Construct outer = std::exchange(state(*thread).member.construct,
                                          Construct::of_body(reinterpret_cast<const void*>(header.body)));
    header.body(block);
    state(*thread).member.construct = outer;
    end_task(*thread, true);
    to_master.give();
}

template <typename Header>
void construct_task(void* start, void* data) {
    const auto& recipe = *static_cast<const TaskRecipe<Header>*>(data);
    std::memcpy(start, &recipe.header, sizeof recipe.header);
    if (recipe.has_event) std::memcpy(recipe.data, &recipe.header, sizeof(Word));
    recipe.construct(static_cast<char*>(start) + recipe.header.block_offset, recipe.data);
}

// Calls `submit` with arguments that put the header first. A task gets a constructor only if it had one,
// because libgomp does not discard such a task when it is cancelled.
template <typename Shared, typename Submit>
[[gnu::always_inline]] inline Word with_header(const TaskArguments& given, unsigned flags, bool is_loop,
                                               Task task, Submit submit) {
    using Header = TaskHeader<Shared>;
    const Word alignment = std::max<Word>(given.alignment, alignof(Header));
    auto aligned = [&](Word value) { return (value + alignment - 1) & ~(alignment - 1); };
    const Word offset = aligned(sizeof(Header));
    auto* data = reinterpret_cast<Word*>(given.data);
    const bool has_event = !is_loop && (flags & detached) != 0 && data != nullptr;

    auto fill = [&](Header& header) {
        if constexpr (Header::shares_words) {
            header.words[2] = is_loop && (flags & has_reductions) != 0 ? data[2] : 0;
            header.written = is_loop ? 2 : has_event && given.construct == 0;
        }
        header.body = reinterpret_cast<Body>(given.body);
        header.task = task;
        header.block_offset = offset;
        to_task.give();
    };
    if (given.construct != 0) {
        TaskRecipe<Header> recipe{
            {}, reinterpret_cast<void (*)(void*, void*)>(given.construct), data, has_event};
        fill(recipe.header);
        return submit(word(run_task<Header>), word(&recipe), word(construct_task<Header>),
                      offset + given.size, alignment);
    }
    // The block is small: arrays and objects come with a constructor.
    const Word start = aligned(word(alloca(offset + given.size + alignment)));
    fill(*new (reinterpret_cast<void*>(start)) Header);
    if (given.size != 0) std::memcpy(reinterpret_cast<void*>(start + offset), data, given.size);
    return submit(word(run_task<Header>), start, Word{0}, offset + given.size, alignment);
}

}  // namespace rankscope::openmp::gomp
#pragma GCC visibility pop
