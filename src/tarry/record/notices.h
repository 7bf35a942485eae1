#pragma once

// What every system's recorder may have to say.

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/model/diagnostic.h>
#include <tarry/record/options.h>

namespace tarry {

inline Diagnostic still_running_notice(size_t survivors) {
  return {"still-running", Severity::Warning,
          fmt::format("The program ended and left {} running, which the profile does not follow further. {}",
                      format_count(survivors, "process"),
                      kRecordsForWindows ? "Keep the work in the foreground, or make the program wait for it."
                                         : "To record them too, add --follow-daemons.")};
}

inline Diagnostic pause_notice(Nanoseconds paused_for) {
  return {"paused", Severity::Note,
          fmt::format("The recording was paused for {}, which is left out.", format_duration(paused_for))};
}

inline Diagnostic thread_not_seen_notice(const std::string& choice) {
  return {"thread-not-seen", Severity::Warning,
          fmt::format("No thread that matches {} was seen at work. Record without --thread, and list the threads with: "
                      "tarry hotspots --by thread",
                      shell_quote(choice))};
}

}  // namespace tarry
