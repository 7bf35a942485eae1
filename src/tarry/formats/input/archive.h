#pragma once

#include <vector>

#include <tarry/formats/input/read_meter.h>

namespace tarry {

/// The files of a folder or a zip archive. Nothing is ever extracted.
class Archive {
 public:
  virtual ~Archive() = default;

  /// The relative paths of its files, sorted, without those that macOS adds for its own use.
  const std::vector<std::string>& names() const { return names_; }
  /// How much room it takes on disk.
  uint64_t size() const { return size_; }
  /// `name` is one of `names()`. The archive must outlive the stream.
  std::unique_ptr<ByteSource> open(const std::string& name) const {
    return meter_ != nullptr ? meter_->watch(open_member(name)) : open_member(name);
  }
  void report_to(ReadMeter& meter) { meter_ = &meter; }

 protected:
  virtual std::unique_ptr<ByteSource> open_member(const std::string& name) const = 0;
  void add_name(std::string name);
  void sort_names();

  uint64_t size_ = 0;

 private:
  std::vector<std::string> names_;
  ReadMeter* meter_ = nullptr;
};

/// They throw if there is no such archive, or if it has too many files to be a profile.
std::unique_ptr<Archive> open_folder(const std::string& path);
std::unique_ptr<Archive> open_zip(const std::string& path, const std::string& name);
/// `content` must outlive the archive. `name` is for messages.
std::unique_ptr<Archive> open_zip(Bytes content, const std::string& name);

}  // namespace tarry
