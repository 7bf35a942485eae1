// Points the sleds of each binary at the hooks, before any of its code has run.

#include <fcntl.h>
#include <link.h>
#include <runtime/calls/call_events.h>
#include <runtime/calls/hooks.h>
#include <runtime/link/connection.h>
#include <runtime/link/next_function.h>
#include <runtime/link/system.h>
#include <wire/calls_board.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include <tarry/base/sled.h>

namespace tarry::runtime {
namespace {

constexpr uint64_t kCodePage = 4096;
/// A call reaches twice as far, which leaves room for the binary's own size.
constexpr uint64_t kNearby = uint64_t{1} << 30U;

struct [[gnu::packed]] FarJump {
  std::array<uint8_t, 6> instruction{0xFF, 0x25};
  void* target = nullptr;
};

constinit FarJump* latest_jumps = nullptr;

/// Section headers are not loaded, so they are read from the file.
std::span<const SledEntry> find_sleds(const char* path, uint64_t bias) {
  const long file = system_call(SYS_openat, AT_FDCWD, *path != '\0' ? path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const auto read_at = [&](uint64_t offset, auto& value) {
    return system_call(SYS_pread64, file, &value, sizeof value, offset) == sizeof value;
  };
  Elf64_Ehdr header{};
  Elf64_Shdr names{};
  std::span<const SledEntry> sleds;
  const bool has_names = read_at(0, header) && read_at(header.e_shoff + header.e_shstrndx * sizeof names, names);
  for (size_t index = 0; has_names && index < header.e_shnum; ++index) {
    Elf64_Shdr section{};
    std::array<char, std::string_view(kSledSection).size() + 1> name{};
    if (!read_at(header.e_shoff + index * sizeof section, section) || section.sh_type != SHT_PROGBITS ||
        (section.sh_flags & SHF_ALLOC) == 0)
      continue;
    if (!read_at(names.sh_offset + section.sh_name, name) || std::memcmp(name.data(), kSledSection, name.size()) != 0)
      continue;
    sleds = {to_pointer<SledEntry>(bias + section.sh_addr), section.sh_size / sizeof(SledEntry)};
  }
  system_call(SYS_close, file);
  return sleds;
}

/// A jump to each hook, within reach of `code`. Space below it is tried first, since the heap grows above.
FarJump* jumps_near(uint64_t code) {
  constexpr uint64_t kStride = 1U << 20U;
  if (latest_jumps != nullptr && to_word(latest_jumps) - code + kNearby < 2 * kNearby) return latest_jumps;
  for (const uint64_t stride : {-kStride, kStride}) {
    const uint64_t origin = code - code % kStride + (stride == kStride ? kNearby / 2 : 0);
    for (uint64_t step = 1; step < kNearby / 2 / kStride; ++step) {
      const long page = system_call(SYS_mmap, origin + step * stride, kCodePage, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
      if (page <= 0) continue;
      for (size_t kind = 0; kind < std::size(tarry_sled_hooks); ++kind)
        to_pointer<FarJump>(page)[kind] = {.target = tarry_sled_hooks[kind]};
      return latest_jumps = system_call(SYS_mprotect, page, kCodePage, PROT_READ | PROT_EXEC) == 0
                                ? to_pointer<FarJump>(page)
                                : nullptr;
    }
  }
  return nullptr;
}

void aim_call(uint8_t* call, const FarJump& jump) {
  const auto distance = static_cast<int32_t>(to_word(&jump) - to_word(call + kSledCallSize));
  call[0] = 0xE8;
  std::memcpy(call + 1, &distance, sizeof distance);
}

/// One that is not as the compiler left it stays as it is.
void patch(uint8_t* sled, SledKind kind, const FarJump& jump) {
  constexpr uint8_t kShortJump = 0xEB;
  constexpr uint8_t kReturn = 0xC3;
  constexpr std::array<uint8_t, kSledSize - kSledCallSize> kNothing{0x66, 0x0F, 0x1F, 0x44};
  if (sled[0] != (kind == SledKind::Exit ? kReturn : kShortJump)) return;
  if (kind == SledKind::CustomEvent || kind == SledKind::TypedEvent) {
    // The sled jumps over a call, which a pop for each argument follows.
    uint8_t* call = sled + 2 + sled[1] - (kind == SledKind::CustomEvent ? 2 : 3) - kSledCallSize;
    if (*call != 0xE8) return;
    aim_call(call, jump);
    sled[0] = 0x66;
    sled[1] = 0x90;
    return;
  }
  aim_call(sled, jump);
  std::ranges::copy(kNothing, sled + kSledCallSize);
  if (kind == SledKind::Exit) sled[kSledCallSize] = kReturn;
}

int patch_binary(dl_phdr_info* binary, size_t /*size*/, void* only_around) {
  const auto holds = [&](const Elf64_Phdr& segment, uint64_t address) {
    return address - (binary->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  };
  const std::span segments(binary->dlpi_phdr, binary->dlpi_phnum);
  if (only_around != nullptr &&
      std::ranges::none_of(segments, [&](const Elf64_Phdr& segment) { return holds(segment, to_word(only_around)); }))
    return 0;
  const std::span<const SledEntry> sleds = find_sleds(binary->dlpi_name, binary->dlpi_addr);
  // The file may have been replaced since it was loaded.
  const auto holds_sleds = [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && holds(segment, to_word(sleds.data())) &&
           holds(segment, to_word(sleds.data() + sleds.size()) - 1);
  };
  if (sleds.empty() || std::ranges::none_of(segments, holds_sleds)) return 0;

  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const uint64_t start = (binary->dlpi_addr + segment.p_vaddr) / kCodePage * kCodePage;
    const uint64_t size = binary->dlpi_addr + segment.p_vaddr + segment.p_memsz - start;
    const FarJump* jumps = jumps_near(start);
    if (jumps == nullptr || system_call(SYS_mprotect, start, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
      wire::board_of<wire::CallsBoard>(*link_control()).could_not_patch = true;
      continue;
    }
    for (const SledEntry& entry : sleds) {
      const uint64_t sled = entry.sled(to_word(&entry));
      if (entry.kind <= SledKind::TypedEvent && holds(segment, sled))
        patch(to_pointer<uint8_t>(sled), entry.kind, jumps[static_cast<size_t>(entry.kind)]);
    }
    system_call(SYS_mprotect, start, size, PROT_READ | PROT_EXEC | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0));
  }
  return 0;
}

constinit bool has_patched_first_binaries = false;

[[gnu::constructor]] void patch_first_binaries() {
  find_next_functions();
  if (link_control() == nullptr || std::exchange(has_patched_first_binaries, true)) return;
  wire::board_of<wire::CallsBoard>(*link_control()).has_started = true;
  prepare_sled_hooks();
  dl_iterate_phdr(patch_binary, nullptr);
}

}  // namespace

/// Each binary calls this ahead of its constructors, if anyone defines it. Replacing dlopen would come too late, and
/// change where it searches.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
TARRY_EXPORT void __gmon_start__() {
  patch_first_binaries();
  if (link_control() == nullptr) return;
  dl_iterate_phdr(patch_binary, __builtin_return_address(0));
  announce_binary(to_word(__builtin_return_address(0)));
}

}  // namespace tarry::runtime
