#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include <tarry/record/process/channel.h>

namespace tarry {

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    fail_with_errno("cannot start the recorder");
  }
  return {Channel(sockets[0]), Channel(sockets[1])};
}

void Channel::send(const Message& message) const { ::send(socket_.get(), &message, sizeof message, MSG_NOSIGNAL); }

void Channel::offer(const Message& message) const {
  // A socket stops being writable long before it is full, which leaves room for the messages that matter.
  if (pollfd socket{socket_.get(), POLLOUT}; poll(&socket, 1, 0) > 0) send(message);
}

std::optional<Message> Channel::receive() const {
  Message message;
  // A reset only says that the other end left something unread; its own messages still follow.
  if (recv(socket_.get(), &message, sizeof message, MSG_DONTWAIT) < 0 && (errno == EAGAIN || errno == ECONNRESET)) {
    return std::nullopt;
  }
  return message;
}

}  // namespace tarry
