#include <elf.h>
#include <runtime/link/link_settings.h>
#include <runtime/link/system.h>

#include <charconv>
#include <cstring>

namespace tarry::runtime {

TextBuffer& TextBuffer::operator<<(uint64_t number) {
  std::array<char, 16> digits;
  return *this << std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

char* find_setting(char* const* environment, std::string_view name) {
  char* value = nullptr;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::strncmp(*environment, name.data(), name.size()) == 0) value = *environment + name.size();
  }
  return value;
}

LinkSetting read_link_setting(char** environment) {
  LinkSetting setting;
  const char* text = find_setting(environment, wire::kLinkSetting);
  if (text == nullptr) return setting;
  const char* end = text + std::strlen(text);
  const char* next = std::find(text, end, ':');
  TextBuffer(std::span(setting.path).first(setting.path.size() - 1)) << std::string_view(text, next);
  const auto take_number = [&] {
    uint64_t number = 0;
    if (next != end) next = std::from_chars(next + 1, end, number, 16).ptr;
    return number;
  };
  setting.exec_caller = static_cast<int32_t>(take_number());
  for (std::atomic<uint64_t>& word : forbidden_calls) word = take_number();
  return setting;
}

void write_link_setting(const wire::LinkControl& control, uint64_t exec_caller, TextBuffer& out) {
  out << control.link_path.data() << ':' << exec_caller;
  for (const std::atomic<uint64_t>& word : forbidden_calls) out << ':' << word.load();
}

void hide_link_settings(char** environment) {
  const char* link = find_setting(environment, wire::kLinkSetting);
  char* libraries = find_setting(environment, wire::kPreloadSetting);
  if (link == nullptr || libraries == nullptr) return;
  char* preload = libraries - wire::kPreloadSetting.size();
  char* others = std::strchr(libraries, ':');

  char** kept = environment;
  char** next = environment;
  for (; *next != nullptr; ++next) {
    if (*next == link - wire::kLinkSetting.size()) continue;
    if (*next != preload) {
      if (std::string_view(*next).starts_with(wire::kPreloadSetting)) others = nullptr;
      *kept++ = *next;
    } else if (others != nullptr) {  // A shell has joined the user's own setting with tarry's.
      *kept = others + 1 - wire::kPreloadSetting.size();
      std::ranges::copy(wire::kPreloadSetting, *kept++);
    }
  }
  *kept = nullptr;
  // Some programs look for the auxiliary vector right behind the environment. The two free slots become an entry of it.
  if (next == kept + 2) kept[1] = to_pointer<char>(AT_IGNORE);
}

}  // namespace tarry::runtime
