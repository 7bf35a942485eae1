#pragma once

// The two settings of the environment that bring the runtime into a program. The program never sees them: they are
// taken out as it starts, and added again to whatever it runs.

#include <wire/link.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace tarry::runtime {

/// Builds text in memory that it does not own. What does not fit is dropped.
class TextBuffer {
 public:
  explicit TextBuffer(std::span<char> room) : room_(room) {}

  TextBuffer& operator<<(std::string_view text) {
    const size_t size = std::min(text.size(), room_.size() - size_);
    is_cut_ |= size < text.size();
    std::copy_n(text.begin(), size, room_.data() + size_);
    size_ += size;
    return *this;
  }
  TextBuffer& operator<<(char letter) { return *this << std::string_view(&letter, 1); }
  /// In hexadecimal.
  TextBuffer& operator<<(uint64_t number);

  char* data() const { return room_.data(); }
  size_t size() const { return size_; }
  bool is_cut() const { return is_cut_; }

 private:
  std::span<char> room_;
  size_t size_ = 0;
  bool is_cut_ = false;
};

struct LinkSetting {
  static constexpr size_t kLongest = 256;

  /// Empty if there is no such setting.
  decltype(wire::LinkControl::link_path) path{};
  int32_t exec_caller = 0;
};

/// It also takes over the sandbox that the setting tells of.
LinkSetting read_link_setting(char** environment);
/// The value alone. `exec_caller` is zero for a new process.
void write_link_setting(const wire::LinkControl& control, uint64_t exec_caller, TextBuffer& out);

/// The value of the last setting that starts with `name`; null if there is none.
char* find_setting(char* const* environment, std::string_view name);

void hide_link_settings(char** environment);

}  // namespace tarry::runtime
