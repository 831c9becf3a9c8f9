#pragma once

#include <unordered_map>

#include "writers/journal/module_file.hpp"
#include "writers/sampling/code_file.hpp"

namespace rankscope::sampling {

struct Module {
    enum class Owner : uint8_t { program, c_library, system, mpi, mpi_transport, openmp, tracer };

    MappedFile mapped;
    Owner owner = Owner::program;
    std::optional<CodeFile> code = {};                // once an address in it has been looked up
    std::optional<ModuleFile> file = {};              // if the user may rebuild it
    uint32_t id = 0;                                  // once a sample has it
    std::optional<std::string> script_function = {};  // if it stands for that, and its offsets for lines
};

// What is known of one address in the process's code.
struct Instruction {
    Module* module = nullptr;
    uintptr_t address = 0;
    uint64_t offset = 0;     // the address as the module's file has it
    uintptr_t function = 0;  // its first address; 0 if the unwind tables do not have it
    std::optional<UnwindRule> rule;
    std::optional<cpu::Call> call;  // that ends with this byte
};

// The code of another process.
class AddressSpace {
public:
    explicit AddressSpace(pid_t process);

    // Takes the kernel's list as it is now.
    void read_mappings();
    // Does so, but not too often, if no code is known at the address.
    void look_for(uintptr_t address);
    void add(const MappedFile& mapped, uintptr_t end);
    bool has_any_of(uintptr_t begin, uintptr_t end) const;

    // For a file that is mapped anew: another build may have been copied over it.
    void forget_if_overwritten(const MappedFile& mapped);

    // Null if no code is mapped there. It is valid until `add` or `limit_memory`.
    const Instruction* instruction_at(uintptr_t address);
    // The first instruction of the function that a call leads to. Null if that is not known.
    const Instruction* target_of(const Instruction& call);
    void limit_memory();

    // Of the modules that samples have. They are valid for ever.
    std::vector<ModuleFile*> files_in_use();

private:
    struct Mapping {
        uintptr_t begin;
        uint64_t position;  // in the file
        Module* module;
    };

    void open(Module& module) const;

    pid_t id_;
    std::string process_;
    std::string program_;
    std::map<std::pair<std::string, uint64_t>, Module> modules_;  // by path and inode
    std::vector<decltype(modules_)::node_type> overwritten_;
    std::chrono::steady_clock::time_point next_search_;
    std::map<uintptr_t, Mapping> mappings_;  // by end address
    std::unordered_map<uintptr_t, Instruction> instructions_;
    std::unordered_map<uintptr_t, uintptr_t> pointers_;  // those that calls go through
};

}  // namespace rankscope::sampling
