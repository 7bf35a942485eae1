#include <fcntl.h>
#include <runtime/link/connection.h>
#include <runtime/stacks/announce_code.h>
#include <runtime/stacks/loaded_code.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstring>
#include <string_view>

#include <tarry/base/hash.h>

namespace tarry::runtime {
namespace {

/// Hashes of a binary's address, the image and the generation, in two slots each. One that is pushed out comes again.
constinit std::array<std::atomic<uint64_t>, 8192> announced{};

/// "START-END PERMISSIONS ..."
bool is_code_within(std::string_view line, uint64_t first, uint64_t last) {
  uint64_t start = 0;
  uint64_t end = 0;
  const char* dash = std::from_chars(line.begin(), line.end(), start, 16).ptr;
  const char* space = std::from_chars(std::min(dash + 1, line.end()), line.end(), end, 16).ptr;
  return line.end() - space > 3 && space[3] == 'x' && start < last && end > first;
}

void send_line(std::string_view line, RingWriter& writer) {
  writer.put_long(wire::EventKind::Mapping, line.size() / sizeof(uint64_t) + 1, [&](uint64_t index) {
    uint64_t word = 0;
    const size_t offset = index * sizeof word;
    std::memcpy(&word, line.data() + offset, std::min(sizeof word, line.size() - offset));
    return word;
  });
}

/// False if the mappings cannot be read just now.
bool send_mappings(uint64_t first, uint64_t last, RingWriter& writer) {
  const long file = system_call(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return file != -EMFILE;
  std::array<char, PATH_MAX + 256> buffer;
  size_t held = 0;
  for (long size = 0; (size = system_call(SYS_read, file, buffer.data() + held, buffer.size() - held)) > 0;) {
    std::string_view text(buffer.data(), held + size);
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
      if (const std::string_view line(text.begin(), text.begin() + end); is_code_within(line, first, last))
        send_line(line, writer);
    }
    held = text.size();
    std::memmove(buffer.data(), text.data(), text.size());
  }
  system_call(SYS_close, file);
  return true;
}

}  // namespace

uint64_t binary_key(const dl_find_object& object) {
  const link_map& binary = *object.dlfo_link_map;
  const auto in_file = [&](const void* part) { return part != nullptr ? to_word(part) - binary.l_addr : 0; };
  uint64_t key = mix(in_file(binary.l_ld), in_file(object.dlfo_eh_frame));
  for (const char letter : std::string_view(binary.l_name)) key = key * 31 + letter;
  return mix(key) | 1U;
}

void announce_code(uint64_t address, RingWriter& writer, SpareStack& spare, const wire::LinkControl* waiting_with) {
  dl_find_object object;
  if (_dl_find_object(to_pointer(address), &object) != 0) return;
  const auto start = reinterpret_cast<uint64_t>(object.dlfo_map_start);
  const uint64_t key = mix(start, uint64_t{current_image()} << 32U | code_generation);
  std::atomic<uint64_t>& first = announced[key % announced.size()];
  std::atomic<uint64_t>& second = announced[(key >> 32U) % announced.size()];
  if (first == key || second == key) return;
  bool was_sent = false;
  spare.run([&] { was_sent = send_mappings(start, reinterpret_cast<uint64_t>(object.dlfo_map_end), writer); });
  if (!was_sent) return;
  writer.put(wire::EventKind::Binary, address, binary_key(object), *object.dlfo_link_map->l_name == '\0' ? 1U : 0U,
             to_word(waiting_with));
  first = second = key;
}

void announce_all_code(RingWriter& writer, SpareStack& spare) {
  spare.run([&] { send_mappings(0, UINT64_MAX, writer); });
}

}  // namespace tarry::runtime
