#pragma once

#include <tarry/model/call_tree.h>
#include <tarry/model/samples.h>

namespace tarry {

/// Calls `take(number, part)` for each step of a timeline that holds some of `weight`. The sample is not before
/// `start`.
template <class Take>
void cut_into_steps(const Sample& sample, const Weight& weight, Nanoseconds start, Nanoseconds step, const Take& take) {
  const uint64_t first = (sample.time - start) / step;
  const uint64_t last = (sample.last_moment() - start) / step;
  if (first == last) return take(first, weight);
  for (uint64_t number = first; number <= last; ++number) {
    const Nanoseconds from = start + number * step;
    const Nanoseconds until = number == last ? sample.last_moment() + 1 : from + step;
    take(number, Weight{sample.part_of(weight.value, from, until), sample.part_of(weight.samples, from, until)});
  }
}

}  // namespace tarry
