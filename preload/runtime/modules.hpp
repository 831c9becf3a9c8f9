#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <span>

#include "preload/runtime/mutex.hpp"
#include "writers/journal/definitions.hpp"
#include "writers/journal/journal_writer.hpp"
#include "writers/journal/module_file.hpp"

namespace rankscope {

// The program and its libraries. Addresses are kept as module and offset, and named after the run.
class Modules {
public:
    Modules(journal::JournalWriter& journal, std::filesystem::path directory_for_copies, uint32_t ranks);

    // Defines the module in the journal, if this is its first address.
    journal::CodeAddress locate(uintptr_t address);
    // The same for the call instructions before these return addresses, which may belong to the next line.
    std::vector<journal::CodeAddress> locate_calls(std::span<const uintptr_t> return_addresses);
    journal::CodeAddress locate_in_script(const std::string& file, const std::string& function,
                                          uint32_t line);

    // The module's file name, without its directory, or none for the program. It is valid for ever.
    std::string_view name_at(uintptr_t address);

    // Keeps the files of defined modules that have been rebuilt or deleted, so that their code can be named.
    void copy_replaced_files();

private:
    struct Module {
        journal::ModuleDefinition definition;  // its id is 0 until it is in the journal
        std::string name;
        std::optional<ModuleFile> file;
    };
    struct Mapping {
        uintptr_t begin;
        uintptr_t bias;
        Module* module;
    };

    const Mapping* find(uintptr_t address) const;
    journal::CodeAddress define(uintptr_t address);
    void refresh_if_changed();
    void refresh();
    void check_files();

    journal::JournalWriter& journal_;
    std::filesystem::path directory_for_copies_;
    std::chrono::milliseconds check_period_;
    std::chrono::steady_clock::time_point checked_at_ = std::chrono::steady_clock::now();
    Mutex mutex_;
    std::map<std::string, Module> modules_;                                   // by path, build-id and inode
    std::map<uintptr_t, Mapping> mappings_;                                   // by end address
    std::map<std::pair<std::string, std::string>, uint32_t> script_modules_;  // by file and function
    unsigned long long loads_and_unloads_ = 0;
    uint32_t defined_ = 0;
};

}  // namespace rankscope
