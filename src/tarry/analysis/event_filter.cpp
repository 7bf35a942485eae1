#include <tarry/analysis/event_filter.h>

namespace tarry {

bool EventFilter::covers(ThreadId thread, Nanoseconds start, Nanoseconds end) const {
  return thread.value < threads_.size() && threads_[thread.value] && end >= window_.start && start < window_.end;
}

bool EventFilter::covers_call(ThreadId thread, LocationId function, Ticks start, Ticks end) const {
  return function.value < profile_.locations().end_id() &&
         covers(thread, profile_.trace.to_nanoseconds(start), profile_.trace.to_nanoseconds(end));
}

void EventFilter::on_events(ThreadId thread, std::span<const CallEvent> events) {
  for (const CallEvent& event : events) {
    if (covers_call(thread, event.function, event.time, event.time)) next_.on_events(thread, {&event, 1});
  }
}

void EventFilter::on_calls(std::span<const Call> calls) {
  for (const Call& call : calls) {
    if (covers_call(call.thread, call.function, call.start, call.start + call.duration)) next_.on_calls({&call, 1});
  }
}

void EventFilter::accept(const SampleBatch& whole) {
  const SampleBatch batch = whole.within(window_.start, window_.end);
  SampleBatch chosen;
  std::vector<uint64_t> weights(std::min(batch.weights().size(), profile_.metrics().size()));
  for (size_t row = 0; row < batch.size(); ++row) {
    const Sample& sample = batch.samples()[row];
    if (!covers(sample.thread, sample.time, sample.time) || sample.stack.value >= selection_.node_of_stack.size())
      continue;
    for (size_t metric = 0; metric < weights.size(); ++metric) weights[metric] = batch.weights()[metric][row];
    chosen.add(sample, weights);
    const CallNodeId node = selection_.node_of_stack[sample.stack.value];
    if (node && selection_.metric < weights.size() && weights[selection_.metric] != kNoWeight)
      next_.on_sample({sample.time, sample.thread, node, {weights[selection_.metric], sample.count}, sample.duration});
  }
  next_.on_batch(chosen);
}

}  // namespace tarry
