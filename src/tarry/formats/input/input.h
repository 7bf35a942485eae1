#pragma once

#include <tarry/formats/input/archive.h>

namespace tarry {

/// What a path holds once its wrapping is off: a stream, or the files of a folder or zip archive. A file that is
/// compressed, or alone in a zip archive, is a stream like any other.
class Input {
 public:
  /// Throws if `path` cannot be read. If there is a `location`, that is opened, and `path` is only its name.
  explicit Input(std::string path, ProgressListener on_progress = {}, const std::string& location = "");

  const std::string& path() const { return path_; }
  /// Opens it again.
  const std::string& location() const { return location_; }
  /// Null for a stream.
  const Archive* archive() const { return stream_ ? nullptr : archive_.get(); }
  /// The first few kilobytes of a stream; empty for an archive.
  std::string_view head() const { return stream_ ? stream_->head() : std::string_view(); }
  /// False for a pipe.
  bool can_be_read_again() const;
  /// Of a stream, before any inflating. Zero for a pipe.
  uint64_t stored_size() const { return stored_size_; }
  /// Not for an archive.
  ByteSource& stream() { return *stream_; }

 private:
  std::string path_;
  std::string location_;
  uint64_t stored_size_ = 0;
  ReadMeter meter_;
  std::unique_ptr<Archive> archive_;
  std::unique_ptr<PeekableSource> stream_;
};

}  // namespace tarry
