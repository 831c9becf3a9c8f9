// Uses each kind of NVTX range, and prints how long it took by its own timer.

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <nvtx3/nvtx3.hpp>

struct Library {
    static constexpr const char* name = "library";
};

int main() {
    const auto timed = [](const char* name, auto range) {
        const auto start = std::chrono::steady_clock::now();
        range([] { usleep(30000); });
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        std::printf("timer %s %.9f\n", name, time.count());
    };
    std::printf("depth %d\n", nvtxRangePushA("all"));
    const nvtx3::registered_string_in<Library> registered("registered");
    for (int round = 0; round < 3; ++round) {
        timed("pushed", [](auto work) { nvtxRangePushA("pushed"), work(), nvtxRangePop(); });
        timed("Größe€", [](auto work) { nvtxRangePushW(L"Größe€"), work(), nvtxRangePop(); });
        timed("started", [](auto work) {
            const nvtxRangeId_t id = nvtxRangeStartA("started");
            work();
            nvtxRangeEnd(id);
        });
        timed("scoped", [](auto work) {
            const nvtx3::scoped_range range("scoped");
            work();
        });
        timed("registered", [&](auto work) {
            nvtxRangePushA("other domain");
            const nvtx3::scoped_range_in<Library> range(registered);
            nvtxRangePop();
            work();
        });
    }
    nvtxRangePop();
}
