#include "tools/report/view/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "tools/report/formats/html/sources.hpp"
#include "tools/report/timeline/index.hpp"
#include "tools/report/view/requests.hpp"

namespace rankscope::report {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr size_t connections = 16;
constexpr int bad_request = 400;
constexpr int forbidden = 403;
constexpr int method_not_allowed = 405;
constexpr int server_error = 500;

std::string random_token() {
    std::random_device random("/dev/urandom");
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// Takes the same time wherever the first difference is, so that timing reveals no letter.
bool begins_with_secret(std::string_view text, std::string_view secret) {
    if (text.size() < secret.size()) return false;
    int difference = 0;
    for (size_t at = 0; at < secret.size(); ++at) difference |= text[at] ^ secret[at];
    return difference == 0;
}

// A site that points its own name at 127.0.0.1 still sends that name. Any port will do, as ssh may change it.
bool is_local(std::string_view host) {
    const size_t colon = host.find_last_not_of("0123456789");
    if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
    return host == loopback || host == "localhost" || host == "[::1]";
}

// With a length given, the library does not compress, which takes it seconds for a large page.
void send(httplib::Response& response, std::string content, const char* type) {
    const auto kept = std::make_shared<std::string>(std::move(content));
    response.set_content_provider(kept->size(), type,
                                  [kept](size_t offset, size_t length, httplib::DataSink& sink) {
                                      return offset <= kept->size() && length <= kept->size() - offset &&
                                             sink.write(kept->data() + offset, length);
                                  });
}

void refuse(httplib::Response& response, int status, const std::string& reason) {
    response.status = status;
    response.set_content(reason + "\n", "text/plain");
}

// Nothing needs saving, and the scratch files have no names.
extern "C" void end_quietly(int) {
    _exit(0);
}

}  // namespace

Server::Server(uint16_t port)
    : http_(std::make_unique<httplib::Server>()), port_(port), token_(random_token()) {
    // The library's default, SO_REUSEPORT, would let a second viewer share the port and get half the
    // requests.
    http_->set_socket_options([](auto socket) {
        const int on = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    http_->set_tcp_nodelay(true);
    if (port == 0) port_ = http_->bind_to_any_port(loopback);
    if (port == 0 ? port_ < 0 : !http_->bind_to_port(loopback, port)) {
        throw std::runtime_error(fmt::format("cannot listen on port {} of {}: {}; choose another with --port",
                                             port, loopback, std::generic_category().message(errno)));
    }
}

Server::~Server() = default;

void Server::serve(const TimelineIndex& index, PageOptions options) {
    options.is_served = true;
    const std::string page = make_page(index, options);
    const Sources sources(index.analysis(), options.source_directories);
    const std::string root = "/" + token_ + "/";
    malloc_trim(0);

    http_->new_task_queue = [] { return new httplib::ThreadPool(connections); };
    http_->set_payload_max_length(0);
    http_->set_default_headers({{"Cache-Control", "no-store"},
                                {"Referrer-Policy", "no-referrer"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"X-Frame-Options", "DENY"}});
    http_->set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
        if (!is_local(request.get_header_value("Host"))) {
            refuse(response, forbidden, "rankscope view answers only as 127.0.0.1 or localhost.");
        } else if (!begins_with_secret(request.path, root)) {
            refuse(response, forbidden, "Open the whole address that rankscope view printed.");
        } else if (request.method != "GET") {
            refuse(response, method_not_allowed, "rankscope view answers only GET.");
        } else {
            return httplib::Server::HandlerResponse::Unhandled;
        }
        return httplib::Server::HandlerResponse::Handled;
    });
    http_->Get(root, [&](const httplib::Request&, httplib::Response& response) {
        send(response, page, "text/html; charset=utf-8");
    });
    const auto route = [&](const char* name, auto answer, const auto& subject) {
        http_->Get(root + name,
                   [answer, &subject](const httplib::Request& request, httplib::Response& response) {
                       try {
                           send(response, answer(subject, {request.params.begin(), request.params.end()}),
                                "application/json");
                       } catch (const BadRequest& error) {
                           refuse(response, bad_request, error.what());
                       } catch (const std::exception& error) {
                           refuse(response, server_error, error.what());
                       }
                   });
    };
    route("picture", answer_picture, index);
    route("statistics", answer_statistics, index);
    route("source", answer_source, sources);

    std::signal(SIGINT, end_quietly);
    std::signal(SIGTERM, end_quietly);
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    fmt::print("http://{}:{}{}\n", loopback, port_, root);
    std::fflush(stdout);
    fmt::print(
        stderr,
        "Open that in a browser. On another machine, first run: ssh -L {0}:{1}:{0} {2}\nCtrl-C ends it.\n",
        port_, loopback, host.data());
    if (!http_->listen_after_bind()) throw std::runtime_error("the server stopped accepting connections");
}

}  // namespace rankscope::report
