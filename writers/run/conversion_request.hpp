#pragma once

// The one message that a process sends its converter: "convert when this socket closes". With it goes the
// standard error, for warnings. Holding that until then, the converter also keeps the launcher from ending
// before the archive is there.

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace rankscope::journal {

class ConversionRequest {
public:
    // False if the converter is gone.
    bool send(int socket) {
        cmsghdr* header = CMSG_FIRSTHDR(&message_);
        header->cmsg_len = CMSG_LEN(sizeof(int));
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        const int stream = STDERR_FILENO;
        std::memcpy(CMSG_DATA(header), &stream, sizeof stream);
        if (fcntl(stream, F_GETFD) < 0) message_.msg_controllen = 0;
        return TEMP_FAILURE_RETRY(sendmsg(socket, &message_, MSG_NOSIGNAL)) == 1;
    }

    // False if the socket has closed instead.
    bool receive(int socket) {
        if (TEMP_FAILURE_RETRY(recvmsg(socket, &message_, 0)) != 1) return false;
        if (const cmsghdr* header = CMSG_FIRSTHDR(&message_)) {
            int stream = -1;
            std::memcpy(&stream, CMSG_DATA(header), sizeof stream);
            dup2(stream, STDERR_FILENO);
            close(stream);
        }
        return true;
    }

private:
    char byte_ = 0;
    iovec data_{&byte_, 1};
    alignas(cmsghdr) char control_[CMSG_SPACE(sizeof(int))] = {};
    msghdr message_{nullptr, 0, &data_, 1, control_, sizeof control_, 0};
};

}  // namespace rankscope::journal
