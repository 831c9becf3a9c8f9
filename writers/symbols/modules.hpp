#pragma once

#include "writers/symbols/symbols.hpp"

namespace rankscope::symbols {

// Opens each module once, however many processes have it, and names each of its addresses once.
class Modules {
public:
    class Entry {
    public:
        Entry(const std::string& path, const std::string& build_id)
            : path(path), build_id(build_id), module_(path, build_id) {}

        const std::vector<Frame>& frames_at(uint64_t offset);
        const Frame& opening_of(uint64_t offset);
        std::string address_name(uint64_t offset) const { return symbols::address_name(path, offset); }
        // For one of the frames at `offset`.
        std::string function_or_address(const Frame& frame, uint64_t offset) const {
            return frame.function.empty() ? address_name(offset) : frame.function;
        }

        const std::string path;
        const std::string build_id;

    private:
        Module module_;
        std::map<uint64_t, std::vector<Frame>> frames_;
        std::map<uint64_t, Frame> openings_;
    };

    Entry& open(const std::string& path, const std::string& build_id) {
        return entries_.try_emplace({path, build_id}, path, build_id).first->second;
    }

private:
    std::map<std::pair<std::string, std::string>, Entry> entries_;
};

}  // namespace rankscope::symbols
