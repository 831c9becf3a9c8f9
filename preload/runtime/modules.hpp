#pragma once

#include <map>
#include <mutex>

#include "writers/journal/definitions.hpp"
#include "writers/journal/journal_writer.hpp"

namespace rankscope {

// The program and its libraries. Addresses are kept as module and offset, and named after the run.
class Modules {
public:
    explicit Modules(journal::JournalWriter& journal) : journal_(journal) {}

    // Defines the module in the journal, if this is its first address.
    journal::CodeAddress locate(uintptr_t address);

    // The module's file name, without its directory. It is valid for ever.
    std::string_view name_at(uintptr_t address);

private:
    struct Module {
        journal::ModuleDefinition definition;  // its id is 0 until it is in the journal
        std::string name;
    };
    struct Mapping {
        uintptr_t begin;
        uintptr_t bias;
        Module* module;
    };

    const Mapping* find(uintptr_t address);
    void refresh();

    journal::JournalWriter& journal_;
    std::mutex mutex_;
    std::map<std::string, Module> modules_;  // by path and build-id
    std::map<uintptr_t, Mapping> mappings_;  // by end address
    unsigned long long loads_and_unloads_ = 0;
    uint32_t defined_ = 0;
};

}  // namespace rankscope
