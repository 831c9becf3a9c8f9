#include "writers/sampling/address_space.hpp"

#include "config/system/symbols/module_kinds.hpp"
#include "config/system/symbols/names.hpp"
#include "writers/sampling/stack_memory.hpp"

namespace rankscope::sampling {
namespace {

constexpr size_t most_instructions = 32768;

Module::Owner owner_of(std::string_view name) {
    using enum Module::Owner;
    if (is_mpi_itself(name) || is_mpi_binding(name) || is_back_end(name)) return mpi;
    if (is_mpi_transport(name)) return mpi_transport;
    if (is_openmp_runtime(name)) return openmp;
    if (is_tracer(name)) return tracer;
    if (is_c_library(name)) return c_library;
    return is_system_library(name) ? system : program;
}

}  // namespace

AddressSpace::AddressSpace(pid_t process) : id_(process), process_(std::to_string(process)) {
    std::error_code gone;
    program_ = std::filesystem::read_symlink("/proc/" + process_ + "/exe", gone);
}

void AddressSpace::read_mappings() try {
    for (const auto& [end, mapped] : MappedFile::all(process_)) {
        if (mapped.is_code) add(mapped, end);
    }
} catch (const std::system_error&) {
    // The process has ended.
}

void AddressSpace::look_for(uintptr_t address) {
    if (has_any_of(address, address + 1) || std::chrono::steady_clock::now() < next_search_) return;
    // Code that is compiled at run time will never be found.
    next_search_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    read_mappings();
}

void AddressSpace::add(const MappedFile& mapped, uintptr_t end) {
    const auto [entry, added] = modules_.try_emplace({mapped.path, mapped.inode}, Module{mapped});
    if (added) entry->second.owner = owner_of(symbols::file_name(mapped.path));
    const Mapping mapping{mapped.begin, mapped.offset, &entry->second};
    for (auto old = mappings_.upper_bound(mapping.begin);
         old != mappings_.end() && old->second.begin < end;) {
        const auto& [old_end, earlier] = *old;
        // A change of protection is told like a new mapping.
        if (earlier.module == mapping.module &&
            earlier.begin - earlier.position == mapping.begin - mapping.position &&
            earlier.begin <= mapping.begin && old_end >= end)
            return;
        old = mappings_.erase(old);
        instructions_.clear();
        pointers_.clear();
    }
    mappings_[end] = mapping;
}

void AddressSpace::forget_if_overwritten(const MappedFile& mapped) {
    const auto known = modules_.find({mapped.path, mapped.inode});
    struct stat status {};
    if (known == modules_.end() || !known->second.file || stat(mapped.path.c_str(), &status) != 0 ||
        journal::FileStamp::of(status) == known->second.file->stamp())
        return;
    std::erase_if(mappings_, [&](const auto& entry) { return entry.second.module == &known->second; });
    instructions_.clear();
    overwritten_.push_back(modules_.extract(known));
}

bool AddressSpace::has_any_of(uintptr_t begin, uintptr_t end) const {
    const auto found = mappings_.upper_bound(begin);
    return found != mappings_.end() && found->second.begin < end;
}

void AddressSpace::open(Module& module) const {
    const MappedFile& mapped = module.mapped;
    if (mapped.path == MappedFile::vdso) return void(module.code = CodeFile::vdso());
    // The link's text ends in "(deleted)" once the program has been rebuilt.
    const std::string program = program_.starts_with(mapped.path) ? "/proc/" + process_ + "/exe" : "";
    module.code.emplace(mapped.open(program));
    if (*module.code && (module.code->build_id().empty() || !mapped.is_installed()))
        module.file.emplace(mapped, program);
}

const Instruction* AddressSpace::instruction_at(uintptr_t address) {
    if (const auto known = instructions_.find(address); known != instructions_.end()) return &known->second;
    const auto found = mappings_.upper_bound(address);
    if (found == mappings_.end() || found->second.begin > address) return nullptr;
    const Mapping& mapping = found->second;
    if (!mapping.module->code) open(*mapping.module);
    const CodeFile& code = *mapping.module->code;

    Instruction& instruction = instructions_[address];
    instruction.module = mapping.module;
    instruction.offset = code.address_of(address - mapping.begin + mapping.position);
    instruction.rule = code.rule_at(instruction.offset);
    instruction.address = address;
    if (const uint64_t start = code.function_before(instruction.offset); instruction.rule && start != 0)
        instruction.function = address - (instruction.offset - start);
    const std::string_view bytes =
        code.bytes_at(instruction.offset + 1 - cpu::longest_call, cpu::longest_call);
    // Where the file is out of reach, any address may follow a call.
    instruction.call = !bytes.empty() ? cpu::call_before(bytes)
                       : code         ? std::nullopt
                                      : std::optional(cpu::Call{});
    return &instruction;
}

const Instruction* AddressSpace::target_of(const Instruction& call) {
    const auto follow = [&](uintptr_t from, const std::optional<cpu::Call>& jump) -> const Instruction* {
        if (!jump || jump->kind == cpu::Call::computed) return nullptr;
        const uintptr_t address = from + jump->distance;
        if (jump->kind == cpu::Call::direct) return instruction_at(address);
        uintptr_t& pointer = pointers_[address];
        if (pointer == 0) pointer = StackMemory(id_, 0, {}).word_at(address);
        return instruction_at(pointer);
    };
    const Instruction* target = follow(call.address + 1, call.call);
    if (target == nullptr) return nullptr;
    const std::string_view bytes = target->module->code->bytes_at(target->offset, cpu::longest_stub);
    if (const auto stub = bytes.empty() ? std::nullopt : cpu::stub_at(bytes))
        target = follow(target->address, stub);
    return target != nullptr && target->function == target->address ? target : nullptr;
}

void AddressSpace::limit_memory() {
    if (instructions_.size() > most_instructions) instructions_.clear();
}

std::vector<ModuleFile*> AddressSpace::files_in_use() {
    std::vector<ModuleFile*> files;
    for (auto& [key, module] : modules_) {
        if (module.id != 0 && module.file) files.push_back(&*module.file);
    }
    return files;
}

}  // namespace rankscope::sampling
