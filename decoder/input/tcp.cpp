#include "input/tcp.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace tickprof {
namespace {

constexpr std::chrono::seconds kConnectTimeout{5};

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Addresses resolve(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::string port = colon == std::string::npos ? address : address.substr(colon + 1);
  std::string host = colon == std::string::npos ? "" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  if (text::number<std::uint16_t>(port).value_or(0) == 0) {
    throw Error(fmt::format(
        "'{}' has no port from 1 to 65535\nWrite HOST:PORT, or PORT alone for this computer.",
        address));
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (const int status =
          getaddrinfo(host.empty() ? "127.0.0.1" : host.c_str(), port.c_str(), &hints, &found);
      status != 0) {
    throw Error(fmt::format("cannot find the host '{}': {}", host, gai_strerror(status)));
  }
  return {found, freeaddrinfo};
}

void switch_on(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.number(), level, option, &on, sizeof on);
}

/// Returns 0 or an errno value.
int connect_in_time(const Descriptor& socket, const addrinfo& to) {
  fcntl(socket.number(), F_SETFL, O_NONBLOCK);
  if (connect(socket.number(), to.ai_addr, to.ai_addrlen) != 0 && errno != EINPROGRESS) {
    return errno;
  }
  if (!socket.wait(kConnectTimeout, POLLOUT)) {
    return ETIMEDOUT;
  }
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &size);
  fcntl(socket.number(), F_SETFL, 0);
  return error;
}

}  // namespace

Descriptor connect_tcp(const std::string& address) {
  const Addresses addresses = resolve(address);
  int error = 0;
  for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
    Descriptor connection(socket(each->ai_family, each->ai_socktype, each->ai_protocol));
    error = connection.is_open() ? connect_in_time(connection, *each) : errno;
    if (error == 0) {
      switch_on(connection, IPPROTO_TCP, TCP_NODELAY);
      return connection;
    }
  }
  throw Error(
      fmt::format("cannot connect to {}: {}\nStart the server first, and check its port: see "
                  "docs/recording.md.",
                  address, std::strerror(error)));
}

Descriptor listen_tcp(const std::string& address) {
  const Addresses local = resolve(address);
  Descriptor server(socket(local->ai_family, local->ai_socktype, local->ai_protocol));
  switch_on(server, SOL_SOCKET, SO_REUSEADDR);
  if (bind(server.number(), local->ai_addr, local->ai_addrlen) != 0 ||
      listen(server.number(), 1) != 0) {
    throw Error(fmt::format("cannot listen on {}: {}\nChoose another port.", address,
                            std::strerror(errno)));
  }
  return server;
}

}  // namespace tickprof
