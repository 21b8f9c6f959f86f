#pragma once

#include <exception>
#include <tuple>
#include <type_traits>

namespace tarn::gpu {

/// One end of a socket between two processes of the same build, so values are sent as raw bytes.
class IpcChannel {
 public:
  /// Thrown if the peer closed the socket or a wait timed out.
  struct ConnectionError : std::exception {
    explicit ConnectionError(bool timedOut) : timedOut(timedOut) {}
    bool timedOut;
  };

  /// `timeout` limits each wait, in seconds; 0 disables it.
  IpcChannel(int socket, double timeout) : socket_(socket), timeout_(timeout) {}

  template <class T>
  void send(const T& value) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      sendBytes(&value, sizeof(T));
    } else if constexpr (requires { T::tieFields(value); }) {
      std::apply([&](const auto&... field) { (send(field), ...); }, T::tieFields(value));
    } else if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      send(value.size());
      sendBytes(value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      send(value.size());
      for (const auto& element : value) send(element);
    }
  }

  template <class T>
  [[nodiscard]] T receive() const {
    T value{};
    if constexpr (std::is_trivially_copyable_v<T>) {
      receiveBytes(&value, sizeof(T));
    } else if constexpr (requires { T::tieFields(value); }) {
      std::apply([&]<class... Field>(Field&... field) { ((field = receive<Field>()), ...); },
                 T::tieFields(value));
    } else if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      value.resize(receive<size_t>());
      receiveBytes(value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      value.resize(receive<size_t>());
      for (auto& element : value) element = receive<typename T::value_type>();
    }
    return value;
  }

 private:
  void sendBytes(const void* bytes, size_t byteCount) const;
  void receiveBytes(void* bytes, size_t byteCount) const;
  void waitForEvent(short event) const;

  int socket_;
  double timeout_;
};

}  // namespace tarn::gpu
