// Serves a pool's metrics to Prometheus, on the loopback interface alone. The pool itself answers.
//
//   prometheus 9464   serves http://127.0.0.1:9464/metrics until it is interrupted
//   prometheus        takes a free port, scrapes itself and prints what it got
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <poolproof/prometheus.hpp>

namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

class Socket {
 public:
  explicit Socket(int file = checked(socket(AF_INET, SOCK_STREAM, 0), "socket")) : file_(file) {}
  Socket(Socket&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ~Socket() {
    if (file_ >= 0) close(file_);
  }

  /// Returns the port, which the system chooses if `port` is 0.
  [[nodiscard]] std::uint16_t listen_on(std::uint16_t port) const {
    sockaddr_in address = loopback(port);
    socklen_t size = sizeof address;
    checked(bind(file_, generic(address), size), "bind");
    checked(listen(file_, SOMAXCONN), "listen");
    checked(getsockname(file_, generic(address), &size), "getsockname");
    return ntohs(address.sin_port);
  }

  void connect_to(std::uint16_t port) const {
    sockaddr_in address = loopback(port);
    checked(connect(file_, generic(address), sizeof address), "connect");
  }

  /// A client that stalls holds its worker for seconds at a time, not for good.
  [[nodiscard]] Socket next_client() const {
    Socket client(checked(accept(file_, nullptr, nullptr), "accept"));
    const timeval patience{.tv_sec = 5};
    setsockopt(client.file_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(client.file_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return client;
  }

  void write(std::string_view text) const { send(file_, text.data(), text.size(), MSG_NOSIGNAL); }

  /// Reads until `end` if there is one, the end of the stream, or 64 KiB.
  [[nodiscard]] std::string read_until(std::string_view end = {}) const {
    std::string text;
    std::array<char, 4096> bytes{};
    while ((end.empty() || text.find(end) == std::string::npos) && text.size() < 65536) {
      const ssize_t count = recv(file_, bytes.data(), bytes.size(), 0);
      if (count <= 0) break;
      text.append(bytes.data(), static_cast<std::size_t>(count));
    }
    return text;
  }

 private:
  static sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }
  static sockaddr* generic(sockaddr_in& address) {
    return reinterpret_cast<sockaddr*>(&address);  // NOLINT(*-reinterpret-cast)
  }

  int file_;
};

void answer(const Socket& client, const poolproof::ThreadPool& pool,
            const poolproof::Timings& timings) {
  if (!client.read_until("\r\n\r\n").starts_with("GET /metrics ")) {
    return client.write("HTTP/1.0 404 Not Found\r\n\r\n");
  }
  client.write("HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n\r\n" +
               poolproof::prometheus_text({{"http", pool, &timings}}));
}

std::uint16_t port_in(std::string_view word) {
  std::uint16_t port = 0;
  const char* const end = std::from_chars(word.data(), word.data() + word.size(), port).ptr;
  if (port == 0 || end != word.data() + word.size()) {
    throw std::invalid_argument("the port must be a number from 1 to 65535");
  }
  return port;
}

}  // namespace

int main(int count, char** words) try {
  const Socket server;
  const std::uint16_t port = server.listen_on(count > 1 ? port_in(words[1]) : 0);

  poolproof::Options options{.core = 2, .queue_capacity = 16};
  const poolproof::Timings timings(options);
  poolproof::ThreadPool pool(options);
  const auto serve_one = [&] {
    // A refused task comes back and is let go, which hangs up on its client.
    static_cast<void>(
        pool.try_execute([&, client = server.next_client()] { answer(client, pool, timings); }));
  };
  if (count > 1) {
    for (;;) serve_one();
  }

  std::string page;
  for (int scrape = 0; scrape < 3; ++scrape) {
    const Socket scraper;
    scraper.connect_to(port);
    scraper.write("GET /metrics HTTP/1.0\r\n\r\n");
    serve_one();
    page = scraper.read_until();
    pool.await_idle();
  }
  std::cout << page;
  const bool has_both = page.find("run_time_seconds_count{pool=\"http\"} 2\n") != std::string::npos;
  return has_both ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "prometheus: " << error.what() << '\n';
  return 2;
}
