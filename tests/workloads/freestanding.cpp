// Needs no library, so it links for any processor. It is never run: tests make up its samples.
// hot > sum_of_squares (inlined) loads each value on the line marked LOAD, and calls helper.

static inline __attribute__((always_inline)) long sum_of_squares(const volatile long* values, long count) {
  long sum = 0;
  for (long i = 0; i < count; ++i) {
    const long value = values[i];  // LOAD
    sum += value * value;
  }
  return sum;
}

extern "C" {

__attribute__((noinline)) long helper(long value) {
  asm volatile("");
  return value / 7;
}

__attribute__((noinline)) long hot(const long* values, long count) { return helper(sum_of_squares(values, count)) + 1; }
}
