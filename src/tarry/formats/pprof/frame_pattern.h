#pragma once

#include <regex.h>

#include <algorithm>
#include <string>

namespace tarry::pprof {

/// A profile's `drop_frames` or `keep_frames`: a regular expression for the whole name of a function.
class FramePattern {
 public:
  /// One that could take long to match is not used: it is large, counts repeats, or refers back to a group.
  explicit FramePattern(std::string_view text) {
    constexpr size_t kLongest = 8192;
    std::string whole = "^(" + std::string(text) + ")$";
    for (size_t at = 0; (at = whole.find("(?:", at)) != std::string::npos;) whole.erase(++at, 2);
    const auto refers_back = [](char first, char second) { return first == '\\' && second >= '1' && second <= '9'; };
    is_usable_ = !text.empty() && text.size() <= kLongest && whole.find('{') == std::string::npos &&
                 std::ranges::count(whole, '+') <= 8 && std::ranges::count(whole, '(') <= 128 &&
                 std::ranges::adjacent_find(whole, refers_back) == whole.end() &&
                 regcomp(&compiled_, whole.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
  }
  FramePattern(const FramePattern&) = delete;
  FramePattern& operator=(const FramePattern&) = delete;
  ~FramePattern() {
    if (is_usable_) regfree(&compiled_);
  }

  bool is_usable() const { return is_usable_; }

  /// The name counts up to its parameters.
  bool matches(std::string_view name) const {
    if (!is_usable_) return false;
    size_t end = 0;
    while ((end = name.find('(', end)) != std::string_view::npos &&
           (name.substr(end).starts_with("(anonymous namespace)") || name.substr(0, end).ends_with("operator")))
      ++end;
    return regexec(&compiled_, std::string(name.substr(0, end)).c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
  bool is_usable_ = false;
};

}  // namespace tarry::pprof
