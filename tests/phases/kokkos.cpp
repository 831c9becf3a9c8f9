// Prints how long a region and each kernel took by its own timer.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>

int main(int argc, char** argv) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    constexpr int size = 1500000;
    const Kokkos::View<double*> field("field", size);
    const auto timed = [](const char* name, auto work) {
        const Kokkos::Timer timer;
        work(name);
        std::printf("timer %s %.9f\n", name, timer.seconds());
    };
    double sum = 0;
    for (int round = 0; round < 3; ++round) {
        timed("step", [&](const char* step) {
            Kokkos::Profiling::pushRegion(step);
            timed("fill", [&](const char* label) {
                Kokkos::parallel_for(label, size, [=](int index) { field(index) = std::sin(index); });
            });
            timed("norm", [&](const char* label) {
                Kokkos::parallel_reduce(
                    label, size, [=](int index, double& part) { part += std::cos(field(index) * index); },
                    sum);
            });
            timed("prefix", [&](const char* label) {
                Kokkos::parallel_scan(label, size, [=](int index, double& part, bool) {
                    field(index) = part += std::sin(index);
                });
            });
            Kokkos::Profiling::popRegion();
        });
    }
    return std::isfinite(sum) ? 0 : 1;
}
