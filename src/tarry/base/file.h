#pragma once

#include <optional>
#include <string>
#include <utility>

#include <tarry/base/bytes.h>
#include <tarry/base/time.h>

namespace tarry {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

/// Owns a memory mapping.
class MemoryMap {
 public:
  MemoryMap() = default;
  MemoryMap(void* start, size_t size) : bytes_(static_cast<uint8_t*>(start), size) {}
  MemoryMap(MemoryMap&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MemoryMap& operator=(MemoryMap&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryMap();

  std::span<uint8_t> bytes() const { return bytes_; }

 private:
  std::span<uint8_t> bytes_;
};

struct FileStamp {
  uint64_t inode = 0;
  uint64_t size = 0;
  Nanoseconds modified = 0;  ///< Since the Unix epoch.

  bool operator==(const FileStamp&) const = default;
};

/// Keeps a file within reach, though its name may go to another.
class HeldFile {
 public:
  explicit HeldFile(const std::string& path);

  /// A path that opens it. Where the system has no such thing, or it is no regular file, the path that was given.
  const std::string& location() const { return location_; }

 private:
  Descriptor descriptor_;
  std::string location_;
};

/// A regular file, mapped read-only. It stays readable after it is deleted or replaced by a rename.
class MappedFile {
 public:
  /// Throws unless `path` is a regular file. Never waits, even for a FIFO. A file of at most `copy_limit` bytes is
  /// copied into memory, where writes to it do not reach.
  explicit MappedFile(const std::string& path, uint64_t copy_limit = 0);

  Bytes bytes() const { return map_.bytes(); }
  const FileStamp& stamp() const { return stamp_; }

  bool is_copy() const { return is_copy_; }
  /// Whether someone has written to the file since. Unless they are a copy, `bytes()` are then another file's.
  bool changed() const;
  /// What tells it from an earlier file with its inode, where the file system has that.
  std::optional<uint64_t> generation() const;

 private:
  Descriptor descriptor_;
  FileStamp stamp_;
  MemoryMap map_;
  bool is_copy_ = false;
};

/// Each mapped file takes a descriptor. Children inherit the raised limit, so call this after starting a program.
void allow_many_open_files();

/// From now on, a page that a mapped file has lost by being truncated reads as zeros and does not end the process. This
/// takes over SIGBUS, so it is for tarry's own processes.
void survive_truncated_files();

/// The whole of a file, including one under /proc that has no size. Nothing if it cannot be opened.
std::optional<std::string> read_file(const std::string& path);

}  // namespace tarry
