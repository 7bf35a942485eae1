// A program worth profiling: it counts the words of a made-up text, and looks each one up the slow way.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace example {

struct WordCount {
  uint64_t word = 0;
  int count = 0;
};

/// Words are eight letters packed into an integer. A few are common and most are rare, as in real text.
[[gnu::noinline]] std::vector<uint64_t> make_text(int length) {
  std::vector<uint64_t> text;
  uint64_t state = 1;
  for (int index = 0; index < length; ++index) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t rank = (state >> 33U) % (1 + (state >> 50U));
    text.push_back(rank * 0x9E3779B97F4A7C15U);
  }
  return text;
}

inline WordCount& find_or_add(std::vector<WordCount>& counts, uint64_t word) {
  for (WordCount& entry : counts) {
    if (entry.word == word) return entry;
  }
  return counts.emplace_back(WordCount{word});
}

[[gnu::noinline]] std::vector<WordCount> count_words(const std::vector<uint64_t>& text) {
  std::vector<WordCount> counts;
  for (const uint64_t word : text) ++find_or_add(counts, word).count;
  return counts;
}

[[gnu::noinline]] uint64_t median_word(std::vector<uint64_t> text) {
  std::sort(text.begin(), text.end());
  return text[text.size() / 2];
}

}  // namespace example

int main() {
  const std::vector<uint64_t> text = example::make_text(1'000'000);
  const size_t distinct = example::count_words(text).size();
  const auto repeats = std::count(text.begin(), text.end(), example::median_word(text));
  std::printf("%zu words, %zu distinct; the median word occurs %td times\n", text.size(), distinct, repeats);
}
