#include "gpu/ipc_channel.h"

#include <poll.h>
#include <sys/socket.h>

namespace tarn::gpu {

void IpcChannel::waitForEvent(short event) const {
  // Counting short polls, rather than reading a clock, excludes time during which the process is suspended.
  constexpr int kTickMilliseconds = 50;
  pollfd descriptor{socket_, event, 0};
  for (int ticks = 1; poll(&descriptor, 1, kTickMilliseconds) <= 0; ++ticks) {
    if (timeout_ > 0 && ticks * kTickMilliseconds > 1000 * timeout_) throw ConnectionError(/*timedOut=*/true);
  }
}

void IpcChannel::sendBytes(const void* bytes, size_t byteCount) const {
  for (size_t offset = 0; offset < byteCount;) {
    waitForEvent(POLLOUT);
    const ssize_t sent = ::send(socket_, static_cast<const char*>(bytes) + offset, byteCount - offset,
                                MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent <= 0) throw ConnectionError(/*timedOut=*/false);
    offset += sent;
  }
}

void IpcChannel::receiveBytes(void* bytes, size_t byteCount) const {
  for (size_t offset = 0; offset < byteCount;) {
    waitForEvent(POLLIN);
    const ssize_t received = recv(socket_, static_cast<char*>(bytes) + offset, byteCount - offset, 0);
    if (received <= 0) throw ConnectionError(/*timedOut=*/false);
    offset += received;
  }
}

}  // namespace tarn::gpu
