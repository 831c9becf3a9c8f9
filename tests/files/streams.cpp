// Writes 20,000 lines of 10 bytes through a C++ stream, and reads them back.

#include <mpi.h>

#include <fstream>
#include <string>

namespace {

[[gnu::noinline]] void save() {
    std::ofstream out("lines");
    // NOLINTNEXTLINE(performance-avoid-endl): it is the habit that the report must find
    for (int line = 0; line < 20'000; ++line) out << 100'000'000 + line << std::endl;
}

[[gnu::noinline]] int load() {
    std::ifstream in("lines");
    int count = 0;
    for (std::string line; std::getline(in, line);) ++count;
    return count;
}

}  // namespace

int main() {
    MPI_Init(nullptr, nullptr);
    save();
    const int lines = load();
    MPI_Finalize();
    return lines == 20'000 ? 0 : 1;
}
