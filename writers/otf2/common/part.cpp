#include "writers/otf2/common/part.hpp"

#include <fcntl.h>

namespace rankscope::otf2 {

void Part::save(const std::filesystem::path& path) && {
    const std::string later =
        std::apply([](auto&... fields) { return journal::encode(fields...); }, later_fields());
    const std::string body = journal::encode(std::move(*this)) + later;
    journal::File file = journal::File::open(path, O_WRONLY | O_CREAT | O_EXCL);
    file.write_at(
        0, journal::encode(journal::format_version, journal::checksum(body.data(), body.size()), body));
    file.close();
}

Part Part::load(const std::filesystem::path& path) {
    const std::string bytes = journal::File::open(path, O_RDONLY).read_all();
    journal::Decoder file(bytes);
    const auto version = file.read<uint32_t>();
    const auto checksum = file.read<uint32_t>();
    const auto body = file.read<std::string>();
    if (checksum != journal::checksum(body.data(), body.size()))
        throw journal::Damaged("its checksum is wrong");
    journal::require_version(version, path);
    journal::Decoder decoder(body, version);
    auto part = decoder.read<Part>();
    if (!decoder.at_end()) std::apply([&](auto&... fields) { (decoder(fields), ...); }, part.later_fields());
    part.contents.directory = path.parent_path();
    return part;
}

std::optional<Part> Part::try_load(const std::filesystem::path& path) try {
    return load(path);
} catch (const std::system_error& failure) {
    if (failure.code() != std::errc::no_such_file_or_directory) throw;
    return std::nullopt;
} catch (const journal::Damaged&) {
    return std::nullopt;
}

}  // namespace rankscope::otf2
