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

struct TaskHeader {
    // libgomp writes a detached task's event, or a loop's bounds, at the start of the block. It reads a
    // loop's reductions from the third word.
    Word shared[3];
    Body body;
    Task task;
    uint32_t block_offset;
    uint32_t words_written;
};

// Stands for `data` where the application has a function that constructs the block.
struct TaskRecipe {
    TaskHeader header;
    void (*construct)(void* block, void* data);
    void* data;
    bool has_event;
};

[[gnu::flatten]] inline void run_task(void* start) {
    to_task.take();
    const auto& header = *static_cast<const TaskHeader*>(start);
    char* block = static_cast<char*>(start) + header.block_offset;
    if (header.words_written != 0) std::memcpy(block, header.shared, header.words_written * sizeof(Word));
    Thread* thread = Thread::current();
    if (thread == nullptr) return header.body(block);

    begin_task(*thread, header.task);
    const Place outer = std::exchange(thread->openmp.member.place,
                                      Place::of_body(reinterpret_cast<const void*>(header.body)));
    header.body(block);
    thread->openmp.member.place = outer;
    end_task(*thread, true);
    to_master.give();
}

inline void construct_task(void* start, void* data) {
    const auto& recipe = *static_cast<const TaskRecipe*>(data);
    std::memcpy(start, &recipe.header, sizeof recipe.header);
    if (recipe.has_event) std::memcpy(recipe.data, recipe.header.shared, sizeof(Word));
    recipe.construct(static_cast<char*>(start) + recipe.header.block_offset, recipe.data);
}

// Calls `submit` with arguments that put the header first. A task gets a constructor only if it had one,
// because libgomp does not discard such a task when it is cancelled.
template <typename Submit>
[[gnu::always_inline]] inline Word with_header(const TaskArguments& given, unsigned flags, bool is_loop,
                                               Task task, Submit submit) {
    const Word alignment = std::max<Word>(given.alignment, alignof(TaskHeader));
    auto aligned = [&](Word value) { return (value + alignment - 1) & ~(alignment - 1); };
    const Word offset = aligned(sizeof(TaskHeader));
    auto* data = reinterpret_cast<Word*>(given.data);
    const bool has_event = !is_loop && (flags & detached) != 0 && data != nullptr;

    auto fill = [&](TaskHeader& header) {
        header.shared[2] = is_loop && (flags & has_reductions) != 0 ? data[2] : 0;
        header.body = reinterpret_cast<Body>(given.body);
        header.task = task;
        header.block_offset = offset;
        header.words_written = is_loop ? 2 : has_event && given.construct == 0;
        to_task.give();
    };
    if (given.construct != 0) {
        TaskRecipe recipe{{}, reinterpret_cast<void (*)(void*, void*)>(given.construct), data, has_event};
        fill(recipe.header);
        return submit(word(run_task), word(&recipe), word(construct_task), offset + given.size, alignment);
    }
    // The block is small: arrays and objects come with a constructor.
    const Word start = aligned(word(alloca(offset + given.size + alignment)));
    fill(*new (reinterpret_cast<void*>(start)) TaskHeader);
    if (given.size != 0) std::memcpy(reinterpret_cast<void*>(start + offset), data, given.size);
    return submit(word(run_task), start, Word{0}, offset + given.size, alignment);
}

}  // namespace rankscope::openmp::gomp
#pragma GCC visibility pop
