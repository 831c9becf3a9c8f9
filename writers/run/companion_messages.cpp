#include "writers/run/companion_messages.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <climits>

namespace rankscope::messages {
namespace {

constexpr size_t longest_message = size_t{8} * PATH_MAX;

struct Envelope {
    explicit Envelope(std::string& bytes) : data{bytes.data(), bytes.size()} {}

    iovec data;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr message{nullptr, 0, &data, 1, control, sizeof control, 0};
};

}  // namespace

bool send_bytes(const journal::File& socket, std::string bytes, bool with_standard_error) {
    Envelope envelope(bytes);
    cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    const int stream = STDERR_FILENO;
    std::memcpy(CMSG_DATA(header), &stream, sizeof stream);
    if (!with_standard_error || fcntl(stream, F_GETFD) < 0) envelope.message.msg_controllen = 0;
    return TEMP_FAILURE_RETRY(sendmsg(socket.descriptor(), &envelope.message, MSG_NOSIGNAL | MSG_DONTWAIT)) >
           0;
}

std::optional<std::string> receive(const journal::File& socket) {
    std::string bytes(longest_message, '\0');
    Envelope envelope(bytes);
    ssize_t size = 0;
    // A peer that has closed with messages unread is reported once, before its own last messages.
    do {
        size = recvmsg(socket.descriptor(), &envelope.message, 0);
    } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    if (size <= 0) return std::nullopt;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message)) {
        int stream = -1;
        std::memcpy(&stream, CMSG_DATA(header), sizeof stream);
        dup2(stream, STDERR_FILENO);
        close(stream);
    }
    bytes.resize(static_cast<size_t>(size));
    return bytes;
}

}  // namespace rankscope::messages
