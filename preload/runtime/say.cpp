#include "preload/runtime/say.hpp"

#include <sys/uio.h>
#include <unistd.h>

namespace rankscope {

void say(std::string_view text) noexcept {
    auto piece = [](std::string_view bytes) { return iovec{const_cast<char*>(bytes.data()), bytes.size()}; };
    const iovec pieces[] = {piece("rankscope: "), piece(text), piece("\n")};
    [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, pieces, 3);
}

}  // namespace rankscope
