#include <filesystem>

#include <tarry/base/error.h>
#include <tarry/formats/input/decompress.h>
#include <tarry/formats/input/input.h>
#include <tarry/formats/input/utf16.h>

namespace tarry {

Input::Input(std::string path, ProgressListener on_progress, const std::string& location)
    : path_(std::move(path)), location_(location.empty() ? path_ : location), meter_(path_, std::move(on_progress)) {
  if (std::error_code error; std::filesystem::is_directory(path_, error)) {
    archive_ = open_folder(path_);
    archive_->report_to(meter_);
    return;
  }
  if (can_be_read_again()) stored_size_ = std::filesystem::file_size(location_);
  auto file = std::make_unique<PeekableSource>(meter_.watch(open_file_source(location_), stored_size_));
  if (!file->head().starts_with("PK\x03\x04")) {
    stream_ = as_utf8(decompressed(std::move(file)));
    return;
  }
  if (!can_be_read_again()) fail(path_ + " is a zip archive, which cannot come through a pipe. Save it to a file.");
  archive_ = open_zip(location_, path_);
  archive_->report_to(meter_);
  if (archive_->names().size() == 1) stream_ = as_utf8(decompressed(archive_->open(archive_->names().front())));
}

bool Input::can_be_read_again() const { return std::filesystem::is_regular_file(location_); }

}  // namespace tarry
