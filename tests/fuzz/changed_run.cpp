#include "tests/fuzz/changed_run.hpp"

#include <fcntl.h>

#include <cstring>
#include <set>

#include "tests/fuzz/input.hpp"
#include "writers/journal/codec/codec.hpp"
#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"

namespace {

using namespace rankscope::journal;
namespace fs = std::filesystem;

struct TotalsEntry {
    uint64_t id;
    uint32_t size;
    uint32_t contents_checksum;
};

// Each header is followed by `size` bytes.
template <typename Header>
void mend_list(std::string& bytes, size_t offset) {
    for (Header header{}; offset + sizeof header <= bytes.size(); offset += sizeof header + header.size) {
        std::memcpy(&header, &bytes[offset], sizeof header);
        const auto contents = std::string_view(bytes).substr(offset + sizeof header, header.size);
        header.contents_checksum = checksum(contents.data(), contents.size());
        if constexpr (std::is_same_v<Header, BlockHeader>) header.header_checksum = checksum(header);
        std::memcpy(&bytes[offset], &header, sizeof header);
    }
}

void mend_part(std::string& bytes) {
    Decoder part(bytes);
    const auto version = part.read<uint32_t>();
    part.read<uint32_t>();
    const auto body = part.read<std::string>();
    bytes = encode(version, checksum(body.data(), body.size()), body);
}

std::set<fs::path> files_of_runs() {
    std::set<fs::path> files;
    for (const fs::path file : fs::recursive_directory_iterator("runs")) {
        if (is_regular_file(file)) files.insert(file.lexically_relative("runs"));
    }
    return files;
}

}  // namespace

fs::path changed_run(std::string_view input) {
    static const std::set<fs::path> files = files_of_runs();
    const fs::path name = take_until(input, ' ');
    const auto offset = static_cast<uint32_t>(std::strtoul(take_until(input, '\n').c_str(), nullptr, 10));
    if (!files.contains(name)) throw std::runtime_error("no such file");
    const fs::path run = *name.begin();
    const fs::path file = "changed" / name;
    fs::remove_all("changed");
    create_directories("changed" / run);
    copy("runs" / run, "changed" / run, fs::copy_options::recursive);

    std::string bytes(input);
    if (name.extension() == blocks_suffix) mend_list<BlockHeader>(bytes, 0);
    if (name.extension() == ".totals") mend_list<TotalsEntry>(bytes, 8);
    if (name.extension() == ".part") mend_part(bytes);
    if (name.extension() == ".live") {
        File::open(file, O_WRONLY).write_at(offset % file_size(file), bytes);
    } else {
        write_file(file, bytes);
    }
    return "changed" / run;
}
