#include "writers/otf2/convert/ending.hpp"

#include <fcntl.h>

#include <set>

#include "writers/journal/heartbeat.hpp"
#include "writers/sources/mpi/requests.hpp"

namespace rankscope::otf2 {
namespace fs = std::filesystem;
namespace {

fs::path file_beside(fs::path part) {
    return part.replace_extension(".ending");
}

}  // namespace

Ending Ending::read(const fs::path& journal_stem, Records records) {
    journal::JournalReader journal(journal_stem);
    if (records == Records::newest || journal.has_stopped()) journal.skip_to_the_end();
    Ending ending;
    ending.has_heartbeat =
        journal::Heartbeat::read(journal::File::open(journal::live_file(journal_stem), O_RDONLY)) != 0;

    Requests requests(journal, UINT64_MAX, fs::temp_directory_path());
    for (uint32_t location = 0; location < journal.contents().locations.size(); ++location) {
        if (journal.window_header(location).uses_requests == 0) continue;
        requests.turn_to(location);
        journal::StreamReader(journal, location).read_all([&]<typename Record>(const Record& record) {
            if constexpr (ConcernsRequest<Record>) requests.resolve(record);
            if constexpr (std::is_same_v<Record, journal::Gap>) requests.lose_track();
        });
    }
    std::set<Request> distinct;
    for (const otf2::Request& request : requests.open()) {
        distinct.insert({request.operation.communicator, request.peer, request.tag,
                         request.kind == otf2::Request::send, request.operation.sent});
    }
    ending.requests.assign(distinct.begin(), distinct.end());
    return ending;
}

void Ending::save_beside(const fs::path& part) && {
    remove(file_beside(part));
    journal::File file = journal::File::open(file_beside(part), O_WRONLY | O_CREAT | O_EXCL);
    file.write_at(0, journal::encode(std::move(*this)));
    file.close();
}

Ending Ending::load_beside(const fs::path& part) try {
    const journal::File file = journal::File::try_open(file_beside(part), O_RDONLY);
    return file ? journal::Decoder(file.read_all()).read<Ending>() : Ending{};
} catch (const journal::Damaged&) {
    return {};
}

}  // namespace rankscope::otf2
