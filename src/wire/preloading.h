#pragma once

// Whether a program can take the runtime. The recorder asks this of the program that it launches, and the runtime of
// each that is started from there, perhaps in the child of a vfork. So it allocates nothing and uses little stack.

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <wire/notices.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>

namespace tarry::wire {

/// `Call` makes a system call, and gives a negative number if that fails.
template <class Call>
class ProgramFile {
 public:
  ProgramFile(const Call& call, int folder, const char* path) : call_(call) {
    // Merely opening a device or a FIFO can set it off.
    is_program_ = call(SYS_newfstatat, folder, path, &status_, 0) == 0 && S_ISREG(status_.st_mode) &&
                  (status_.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0;
    if (is_program_) file_ = call(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  }
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;
  ~ProgramFile() {
    if (file_ >= 0) call_(SYS_close, file_);
  }

  Obstacle obstacle(int scripts_left = 4) {
    if (!is_program_) return Obstacle::NoProgram;
    if (file_ < 0) return Obstacle::Unreadable;
    if (!read_layout()) {
      const char* interpreter = script_interpreter();
      return scripts_left > 0 ? ProgramFile(call_, AT_FDCWD, interpreter).obstacle(scripts_left - 1)
                              : Obstacle::NoProgram;
    }
    if (gains_privileges()) return Obstacle::Privileged;
    if (!is_native_) return Obstacle::OtherProcessor;
    if (loader_.size == 0) return is_recent_loader() ? Obstacle::None : Obstacle::Static;
    if (has_name({"__asan_init", "__tsan_init", "__msan_init", "__lsan_init", "libasan.so", "liblsan.so"}))
      return Obstacle::Sanitizer;
    text_ = {};
    read(loader_.offset, std::span(text_).first(std::min<uint64_t>(loader_.size, text_.size() - 1)));
    ProgramFile loader(call_, AT_FDCWD, text_.data());
    if (loader.is_program_ && loader.file_ < 0) return Obstacle::Unreadable;
    return loader.read_layout() && loader.is_recent_loader() ? Obstacle::None : Obstacle::OtherLibrary;
  }

 private:
#ifdef __x86_64__
  static constexpr uint16_t kMachine = EM_X86_64;
#else
  static constexpr uint16_t kMachine = EM_AARCH64;
#endif

  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  template <class Value, size_t kExtent>
  std::span<Value> read(uint64_t offset, std::span<Value, kExtent> values) const {
    const long size = call_(SYS_pread64, file_, values.data(), values.size_bytes(), offset);
    return values.first(std::max(size, 0L) / sizeof(Value));
  }

  template <class Entry, class Visit>
  void for_each(Extent table, const Visit& visit) const {
    std::array<Entry, 512 / sizeof(Entry)> buffer;
    for (uint64_t left = table.size / sizeof(Entry); left > 0;) {
      const std::span<Entry> entries = read(table.offset, std::span(buffer).first(std::min(left, buffer.size())));
      if (entries.empty()) return;
      for (const Entry& entry : entries) visit(entry);
      table.offset += entries.size_bytes();
      left -= entries.size();
    }
  }

  /// False if it is not ELF.
  bool read_layout() {
    Elf64_Ehdr header{};
    read(0, std::span(&header, 1));
    if (!std::equal(header.e_ident, header.e_ident + SELFMAG, ELFMAG)) return false;
    is_native_ = header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == kMachine;
    const Extent segments{header.e_phoff, is_native_ ? header.e_phnum * sizeof(Elf64_Phdr) : 0};
    Extent dynamic;
    for_each<Elf64_Phdr>(segments, [&](const Elf64_Phdr& segment) {
      if (segment.p_type == PT_INTERP) loader_ = {segment.p_offset, segment.p_filesz};
      if (segment.p_type == PT_DYNAMIC) dynamic = {segment.p_offset, segment.p_filesz};
    });
    uint64_t address = 0;
    for_each<Elf64_Dyn>(dynamic, [&](const Elf64_Dyn& entry) {
      if (entry.d_tag == DT_STRTAB) address = entry.d_un.d_ptr;
      if (entry.d_tag == DT_STRSZ) names_.size = entry.d_un.d_val;
    });
    for_each<Elf64_Phdr>(segments, [&](const Elf64_Phdr& segment) {
      if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
        names_.offset = address - segment.p_vaddr + segment.p_offset;
    });
    return true;
  }

  /// Searches the names of its dynamic symbols, libraries and versions.
  [[gnu::noinline]] bool has_name(std::initializer_list<std::string_view> wanted) const {
    constexpr size_t kOverlap = 16;
    std::array<char, 1024> buffer;
    for (uint64_t done = 0; done < names_.size; done += buffer.size() - kOverlap) {
      const std::span<char> part =
          read(names_.offset + done, std::span(buffer).first(std::min(names_.size - done, buffer.size())));
      const auto is_there = [&](std::string_view name) {
        return memmem(part.data(), part.size(), name.data(), name.size()) != nullptr;
      };
      if (part.empty() || std::ranges::any_of(wanted, is_there)) return !part.empty();
    }
    return false;
  }

  /// The runtime needs `_dl_find_object`, which came with this version.
  bool is_recent_loader() const { return has_name({"GLIBC_2.35"}); }

  bool gains_privileges() const {
    const auto user = static_cast<uid_t>(call_(SYS_getuid));
    return ((status_.st_mode & S_ISUID) != 0 && status_.st_uid != user) ||
           ((status_.st_mode & S_ISGID) != 0 && status_.st_gid != static_cast<gid_t>(call_(SYS_getgid))) ||
           (user != 0 && call_(SYS_fgetxattr, file_, "security.capability", nullptr, 0) > 0);
  }

  /// Without a first line that names one, shells and execvp give the file to sh.
  const char* script_interpreter() {
    text_ = {};
    read(0, std::span(text_).first(text_.size() - 1));
    if (text_[0] != '#' || text_[1] != '!') return "/bin/sh";
    char* start = &text_[2] + strspn(&text_[2], " \t");
    start[strcspn(start, " \t\n")] = '\0';
    return start;
  }

  const Call& call_;
  struct stat status_{};
  bool is_program_ = false;
  bool is_native_ = false;
  long file_ = -1;
  Extent loader_;
  Extent names_;
  std::array<char, 256> text_;
};

/// `others` is the user's own LD_PRELOAD.
template <class Call>
Obstacle obstacle_to_preloading(const Call& call, int folder, const char* path, std::string_view others) {
  const Obstacle obstacle = ProgramFile(call, folder, path).obstacle();
  const bool preloads_sanitizer =
      others.find("san.so") != std::string_view::npos || others.find("libclang_rt.") != std::string_view::npos;
  return obstacle == Obstacle::None && preloads_sanitizer ? Obstacle::Sanitizer : obstacle;
}

}  // namespace tarry::wire
