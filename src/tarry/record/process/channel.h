#pragma once

#include <array>

#include <tarry/base/error.h>
#include <tarry/record/options.h>
#include <tarry/record/process/signals.h>

namespace tarry {

/// What the caller's process and the recorder's tell each other.
struct Message {
  enum Kind : uint8_t {
    Closed,  ///< The other process is gone.
    // To the recorder:
    Stop,
    TogglePause,
    NoMoreSignals,  ///< The answer to ProgramEnded.
    // From the recorder:
    Started,  ///< `sender` is the program, and the text is where the profile is.
    Progress,
    StoreFailed,
    ProgramEnded,
    Saved,  ///< The text is where the profile is now.
    Finished,
    Failed,
  };

  Kind kind = Closed;
  StopRequest stop;
  /// Of the signal behind a Stop or a TogglePause.
  pid_t sender = 0;
  RecordProgress progress;
  int exit_status = 0;
  ErrorKind error_kind = ErrorKind::Failure;
  std::array<char, 4096> characters{};

  std::string text() const { return characters.data(); }
  Message with_text(std::string_view text) && {
    text.copy(characters.data(), characters.size() - 1);
    return *this;
  }
};

/// One end of a connection between two processes.
class Channel {
 public:
  static std::pair<Channel, Channel> make_pair();

  int descriptor() const { return socket_.get(); }
  void close() { socket_.close(); }

  void send(const Message& message) const;
  /// Drops the message if the other process is not reading, as after Ctrl-Z.
  void offer(const Message& message) const;
  /// Does not wait.
  std::optional<Message> receive() const;

 private:
  explicit Channel(int socket) : socket_(socket) {}

  Descriptor socket_;
};

}  // namespace tarry
