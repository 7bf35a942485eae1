#pragma once

#include <tarry/analysis/selection.h>
#include <tarry/model/event_sink.h>

namespace tarry {

/// Passes on the events that a query picks. A second reading gives the same ids as the one that made `profile`, but a
/// file that is still being recorded has grown since.
class EventFilter final : public CallSink, public SampleSink {
 public:
  EventFilter(const Profile& profile, const Query& query, const Selection& selection, EventSink& next)
      : profile_(profile),
        selection_(selection),
        window_(query.window),
        threads_(choose_threads(profile, query)),
        next_(next) {}

  void on_events(ThreadId thread, std::span<const CallEvent> events) override;
  void on_calls(std::span<const Call> calls) override;
  void accept(const SampleBatch& whole) override;

 private:
  bool covers(ThreadId thread, Nanoseconds start, Nanoseconds end) const;
  bool covers_call(ThreadId thread, LocationId function, Ticks start, Ticks end) const;

  const Profile& profile_;
  const Selection& selection_;
  TimeWindow window_;
  std::vector<bool> threads_;
  EventSink& next_;
};

}  // namespace tarry
