#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "tools/report/formats/html/page.hpp"

namespace httplib {
class Server;
}

namespace rankscope::report {

// The web server of `rankscope view`. Other users of the host can reach its port, and any web site can make
// the user's browser send it requests. So it answers only those that have its token and name a local host.
class Server {
public:
    // Takes the port at once, so that a wrong one is reported before the trace is read. 0 is any free one.
    explicit Server(uint16_t port);
    ~Server();

    // Prints its address, and serves until SIGINT or SIGTERM.
    void serve(const TimelineIndex& index, PageOptions options);

private:
    std::unique_ptr<httplib::Server> http_;
    int port_;
    std::string token_;
};

}  // namespace rankscope::report
