// Writes an archive of any size, shaped as the tracer's are: big-trace DIR PATTERN RANKS ROUNDS
// In each round the last rank computes for 3 us and the others for 1 us. With the pattern "sites", each round
// has a call site of its own.
#include <otf2/otf2.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace {

enum Region : uint32_t { init, finalize, send, recv, irecv, isend, waitall, allreduce, regions };
constexpr const char* names[regions] = {"MPI_Init",  "MPI_Finalize", "MPI_Send",    "MPI_Recv",
                                        "MPI_Irecv", "MPI_Isend",    "MPI_Waitall", "MPI_Allreduce"};
constexpr uint64_t round_length = 10'000;

class Rank {
public:
    Rank(OTF2_EvtWriter* writer, uint32_t rank, uint32_t ranks)
        : writer_(writer), rank_(rank), ranks_(ranks) {}

    void run(const std::string& pattern, uint64_t rounds) {
        call(init, 1, 1000, [] {});
        for (uint64_t round = 0; round < rounds; ++round) {
            const uint64_t start = 1000 + round * round_length;
            const uint64_t ready = start + (rank_ + 1 == ranks_ ? 3000 : 1000) + jitter();
            if (pattern == "pingpong") ping_pong(start, ready);
            if (pattern == "halo") exchange(start, ready);
            if (pattern == "sites") site_offset_ = round;
            if (pattern != "pingpong")
                reduce(pattern == "halo" ? start + 6000 + jitter() : ready, start + round_length);
        }
        site_offset_ = 0;
        call(finalize, now_ + 100, now_ + 200, [] {});
        OTF2_AttributeList_Delete(attributes_);
    }

private:
    // Real timestamps are irregular, and so do not pack as well as regular ones would.
    uint64_t jitter() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U + rank_;
        return state_ >> 58;
    }

    template <typename Records>
    void call(Region region, uint64_t begin, uint64_t end, Records records) {
        OTF2_AttributeList_AddCallingContextRef(attributes_, 0, region + site_offset_);
        OTF2_EvtWriter_Enter(writer_, attributes_, begin, region);
        now_ = end;
        records();
        OTF2_EvtWriter_Leave(writer_, nullptr, end, region);
    }

    void ping_pong(uint64_t start, uint64_t ready) {
        const uint32_t peer = rank_ ^ 1;
        const auto give = [&](uint64_t at) {
            call(send, at, at + 100 + jitter(),
                 [&] { OTF2_EvtWriter_MpiSend(writer_, nullptr, at, peer, 0, 7, 8); });
        };
        const auto take = [&](uint64_t from, uint64_t until) {
            call(recv, from, until + jitter(),
                 [&] { OTF2_EvtWriter_MpiRecv(writer_, nullptr, now_, peer, 0, 7, 8); });
        };
        if (rank_ % 2 == 1) {
            give(ready);
            take(now_ + 50, start + round_length);
        } else {
            take(ready, start + 4000);
            give(start + 8000);
        }
    }

    void exchange(uint64_t start, uint64_t ready) {
        const uint32_t peers[2] = {(rank_ + 1) % ranks_, (rank_ + ranks_ - 1) % ranks_};
        now_ = ready;
        for (uint32_t side = 0; side < 2; ++side) {
            call(irecv, now_ + 20, now_ + 60 + jitter(),
                 [&] { OTF2_EvtWriter_MpiIrecvRequest(writer_, nullptr, now_, side); });
        }
        for (uint32_t side = 0; side < 2; ++side) {
            call(isend, now_ + 20, now_ + 60 + jitter(), [&] {
                OTF2_EvtWriter_MpiIsend(writer_, nullptr, now_, peers[side], 0, side, 4096, 2 + side);
            });
        }
        call(waitall, now_ + 20, start + 5000 + jitter(), [&] {
            for (uint32_t side = 0; side < 2; ++side) {
                OTF2_EvtWriter_MpiIrecv(writer_, nullptr, now_, peers[side], 0, 1 - side, 4096, side);
                OTF2_EvtWriter_MpiIsendComplete(writer_, nullptr, now_, 2 + side);
            }
        });
    }

    void reduce(uint64_t begin, uint64_t end) {
        call(allreduce, begin, end + jitter(), [&] {
            OTF2_EvtWriter_MpiCollectiveBegin(writer_, nullptr, begin);
            OTF2_EvtWriter_MpiCollectiveEnd(writer_, nullptr, now_, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                            OTF2_COLLECTIVE_ROOT_NONE, 8, 8);
        });
    }

    OTF2_EvtWriter* writer_;
    uint32_t rank_;
    uint32_t ranks_;
    OTF2_AttributeList* attributes_ = OTF2_AttributeList_New();
    uint64_t now_ = 0;
    uint64_t state_ = 1;
    uint32_t site_offset_ = 0;
};

void define(OTF2_GlobalDefWriter* writer, const std::vector<uint64_t>& events, uint64_t length,
            uint32_t sites) {
    const auto ranks = static_cast<uint32_t>(events.size());
    uint32_t strings = 0;
    const auto text = [&](const std::string& value) {
        OTF2_GlobalDefWriter_WriteString(writer, strings, value.c_str());
        return strings++;
    };
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1'000'000'000, 0, length, OTF2_UNDEFINED_TIMESTAMP);
    const uint32_t empty = text("");
    const uint32_t file = text("/home/user/projects/simulation/src/solvers/big.c");
    OTF2_GlobalDefWriter_WriteAttribute(writer, 0, text("Call path"), empty, OTF2_TYPE_CALLING_CONTEXT);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, text("host"), empty, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, empty, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(writer, rank, empty, OTF2_LOCATION_TYPE_CPU_THREAD, events[rank],
                                           rank);
    }
    for (uint32_t region = 0; region <= regions; ++region) {
        const uint32_t name = text(region < regions ? names[region] : "Simulation::advance_one_step");
        OTF2_GlobalDefWriter_WriteRegion(writer, region, name, name, empty, OTF2_REGION_ROLE_FUNCTION,
                                         region < regions ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                         OTF2_REGION_FLAG_NONE, empty, 0, 0);
    }
    for (uint32_t site = 0; site < sites; ++site) {
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer, site, file, 10 * (site + 1));
        OTF2_GlobalDefWriter_WriteCallingContext(writer, site, regions, site, OTF2_UNDEFINED_CALLING_CONTEXT);
    }
    std::vector<uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    uint32_t group = 0;
    for (const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
        OTF2_GlobalDefWriter_WriteGroup(writer, group++, empty, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                        ranks, members.data());
    }
    OTF2_GlobalDefWriter_WriteComm(writer, 0, empty, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 5)
        return std::fputs("usage: big-trace DIR pingpong|allreduce|halo|sites RANKS ROUNDS\n", stderr), 2;
    const uint32_t ranks = std::strtoul(argv[3], nullptr, 10);
    const uint64_t rounds = std::strtoull(argv[4], nullptr, 10);
    OTF2_Archive* archive =
        OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    const OTF2_FlushCallbacks flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
        nullptr};
    OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(archive) != OTF2_SUCCESS) return 1;
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    std::vector<uint64_t> events(ranks);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        OTF2_EvtWriter* writer = OTF2_Archive_GetEvtWriter(archive, rank);
        Rank(writer, rank, ranks).run(argv[2], rounds);
        OTF2_EvtWriter_GetNumberOfEvents(writer, &events[rank]);
        OTF2_Archive_CloseEvtWriter(archive, writer);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    }
    OTF2_Archive_CloseDefFiles(archive);
    OTF2_Archive_CloseEvtFiles(archive);
    define(OTF2_Archive_GetGlobalDefWriter(archive), events, 2000 + rounds * round_length,
           regions + (std::string(argv[2]) == "sites" ? rounds : 0));
    return OTF2_Archive_Close(archive) == OTF2_SUCCESS ? 0 : 1;
}
