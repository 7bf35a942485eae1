// The half of a recording that stays in the caller's process.
//
// A reader that shares the program's session shares its scheduler group, and 500 busy threads starve it until most
// samples are lost. So the recorder is a child process that leaves the session once it has forked the program. This
// process keeps the terminal: it passes signals on and reports progress. It may be killed without harm to the profile.

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <tarry/record/process/channel.h>
#include <tarry/record/process/signals.h>
#include <tarry/record/recorder_process.h>

namespace tarry {
namespace {

void pass_signals_on(CaughtSignals& signals, const Channel& recorder) {
  while (const std::optional<CaughtSignal> signal = signals.next()) {
    if (signal->number == SIGUSR1) {
      recorder.send({.kind = Message::TogglePause, .sender = signal->sender});
    } else if (const auto request = stop_request_for(*signal)) {
      recorder.send({.kind = Message::Stop, .stop = *request, .sender = signal->sender});
    }
  }
}

bool has_keyboard() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

/// Enter pauses and resumes. False once there can be no more keys.
bool pass_keys_on(const Channel& recorder) {
  std::array<char, 256> line{};
  if (!has_keyboard() || read(STDIN_FILENO, line.data(), line.size()) <= 0) return false;
  recorder.send({.kind = Message::TogglePause});
  return true;
}

/// The recorder is gone. The program runs on, and must keep the terminal and get its signals until it ends.
void await_program(CaughtSignals& signals, const Descriptor& program) {
  for (std::array<pollfd, 2> watched{{{signals.descriptor(), POLLIN}, {program.get(), POLLIN}}};
       watched.back().revents == 0; poll(watched.data(), watched.size(), -1)) {
    while (const std::optional<CaughtSignal> signal = signals.next()) {
      const bool ends = std::ranges::count(std::array{SIGINT, SIGTERM, SIGHUP, SIGQUIT}, signal->number) > 0;
      if (const auto request = ends ? stop_request_for(*signal) : std::nullopt; request && !request->reached_program)
        syscall(SYS_pidfd_send_signal, program.get(), request->signal, nullptr, 0);
    }
  }
}

Result<RecordOutcome> follow_recorder(CaughtSignals& signals, const Channel& recorder, bool reads_keys,
                                      RecordObserver& observer) {
  constexpr const char* kKilled = "tarry's recorder process was killed, as happens when memory runs out";
  Descriptor program;
  std::string path;
  while (true) {
    std::array<pollfd, 3> watched{
        {{signals.descriptor(), POLLIN}, {recorder.descriptor(), POLLIN}, {reads_keys ? STDIN_FILENO : -1, POLLIN}}};
    poll(watched.data(), watched.size(), -1);
    if (watched.back().revents != 0) reads_keys = pass_keys_on(recorder);
    pass_signals_on(signals, recorder);
    while (const std::optional<Message> message = recorder.receive()) {
      switch (message->kind) {
        case Message::Started:
          program = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, message->sender, 0)));
          [[fallthrough]];
        case Message::Saved:
          path = message->text();
          break;
        case Message::Progress:
          observer.on_progress(message->progress);
          break;
        case Message::StoreFailed:
          observer.on_store_failure(message->text());
          break;
        case Message::ProgramEnded:
          program.close();
          pass_signals_on(signals, recorder);
          recorder.send({.kind = Message::NoMoreSignals});
          break;
        case Message::Finished:
          return RecordOutcome{message->exit_status, message->text(), path};
        case Message::Failed:
          return tl::unexpected(Error{message->text(), message->error_kind});
        default:
          if (program) observer.on_store_failure(kKilled);
          if (program) await_program(signals, program);
          return RecordOutcome{0, kKilled, path};
      }
    }
  }
}

}  // namespace

Result<RecordOutcome> record(const RecordOptions& options, const StoreFactory& make_store, RecordObserver& observer) {
  return guarded([&] {
    if (options.command.empty() && !options.pid) fail("there is no program to record", ErrorKind::Usage);
    if (!options.runtime_name().empty() && (options.pid || !options.thread.empty())) {
      fail(fmt::format(
               "-t {} {}", options.template_name(),
               options.pid
                   ? "loads a runtime into the program as it starts, so it cannot attach. Launch the program with it."
                   : "records all threads. Choose among them with a report's --thread."),
           ErrorKind::Usage);
    }
    if (options.pid && options.repeat > 1) fail("--repeat needs a program to launch", ErrorKind::Usage);
    if (options.follows_daemons && (options.pid || options.has_launcher()))
      fail("--follow-daemons goes with one run of a program that tarry launches", ErrorKind::Usage);
    CaughtSignals signals(signals_to_catch());
    auto [to_recorder, to_caller] = Channel::make_pair();
    const pid_t recorder = fork();
    if (recorder < 0) fail_with_errno("cannot start the recorder");
    if (recorder == 0) {
      to_recorder.close();
      run_recorder_process(options, make_store, to_caller, signals.previous_mask());
      _exit(0);
    }
    to_caller.close();
    // The keyboard belongs to a program that tarry launches.
    Result<RecordOutcome> outcome = follow_recorder(signals, to_recorder, options.pid && has_keyboard(), observer);
    waitpid(recorder, nullptr, 0);
    return or_fail(std::move(outcome));
  });
}

}  // namespace tarry
