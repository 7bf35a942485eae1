#pragma once

// No sampler sees a process's first and last steps, which for a brief one are a third of its time. The kernel gives the
// true total to whoever waits for it, but only together with that of its own children. What such a total leaves
// unexplained is shared evenly by the processes within it that have no total of their own.

#include <functional>
#include <map>
#include <optional>

#include <tarry/model/profile.h>

namespace tarry {

class ProcessTotals {
 public:
  struct Account {
    uint64_t pid = 0;
    /// Zero if the recorder waited for it, so that it is within no other total.
    uint64_t parent = 0;
    /// Its thread that ended last, and when. None for a process that was never seen.
    ThreadId thread;
    Nanoseconds ended_at = 0;
    bool is_sampled = true;
    /// Whether its end is part of the recording.
    bool is_kept = false;
    Nanoseconds charged = 0;
    /// The last reading of its own CPU clock.
    Nanoseconds own_total = 0;
    /// With its children.
    std::optional<Nanoseconds> total;
  };

  /// The reference holds until the next call.
  Account& operator[](ProcessId process);

  using Charge = std::function<void(const Account&, Nanoseconds)>;

  /// Calls `charge` with what each ended process took beyond what it has been charged, and the other with what its
  /// descendants took that were never seen.
  void find_missing(const Charge& charge, const Charge& charge_unseen_children) const;

 private:
  std::vector<size_t> find_parents() const;

  /// By id. Those with no pid are unused.
  std::vector<Account> accounts_;
};

}  // namespace tarry
