#pragma once

#include <string>
#include <string_view>

#include <tarry/base/file.h>

namespace tarry {

/// A new file that only its owner can read. Until `keep()` it is provisional: destroying it leaves no trace, and any
/// file that it replaces is untouched.
class OutputFile {
 public:
  /// Throws if `path` cannot be created, or is a file and `replace` is false. Devices and pipes are written in place.
  OutputFile(std::string path, bool replace);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }

  /// Unbuffered, so what is written survives a kill. Throws on failure.
  void write(std::string_view data);

  /// Gives the file its name for good. It stays open for writing.
  void keep();
  /// Where it is now, which is elsewhere if it was moved. Nothing if it has been deleted or replaced. Throws if
  /// someone else has written to it.
  std::optional<std::string> find() const;
  /// Even after it has been deleted.
  void copy_to(OutputFile& other) const;

 private:
  std::string path_;
  std::string provisional_path_;
  Descriptor descriptor_;
  uint64_t size_ = 0;
};

}  // namespace tarry
