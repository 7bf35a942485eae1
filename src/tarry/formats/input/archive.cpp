#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <zip.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/input/archive.h>

namespace tarry {
namespace {

constexpr size_t kMostArchiveFiles = 200'000;

class Folder final : public Archive {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {
    namespace fs = std::filesystem;
    for (const auto& entry : fs::recursive_directory_iterator(root_, fs::directory_options::skip_permission_denied)) {
      // A link could lead out of the folder, to a private file or one that never ends.
      if (entry.is_symlink() || !entry.is_regular_file()) continue;
      add_name(entry.path().lexically_relative(root_).string());
      size_ += entry.file_size();
    }
    sort_names();
  }

 private:
  std::unique_ptr<ByteSource> open_member(const std::string& name) const override {
    return open_file_source(root_ / name);
  }

  std::filesystem::path root_;
};

class ZipMember final : public ByteSource {
 public:
  ZipMember(zip_t* archive, const std::string& name) : file_(zip_fopen(archive, name.c_str(), 0), &zip_fclose) {
    if (!file_) fail(fmt::format("cannot read {} in the zip archive: {}", name, zip_strerror(archive)));
  }

  size_t read_some(std::span<uint8_t> buffer) override {
    const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
    if (count < 0) damage_ = fmt::format("the zip archive is damaged ({})", zip_file_strerror(file_.get()));
    return std::max<zip_int64_t>(count, 0);
  }

  std::string damage() const override { return damage_; }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::string damage_;
};

class Zip final : public Archive {
 public:
  Zip(zip_t* zip, const std::string& path, uint64_t size) : zip_(zip, &zip_discard) {
    size_ = size;
    if (!zip_) fail(path + " is a zip archive that is cut short or damaged: its list of files is missing");
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
      zip_stat_t entry{};
      if (zip_stat_index(zip_.get(), index, 0, &entry) != 0 || std::string_view(entry.name).ends_with('/')) continue;
      if (entry.encryption_method != ZIP_EM_NONE) fail(path + " is protected by a password. Unzip it first.");
      add_name(entry.name);
    }
    sort_names();
  }

 private:
  std::unique_ptr<ByteSource> open_member(const std::string& name) const override {
    return std::make_unique<ZipMember>(zip_.get(), name);
  }

  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
};

}  // namespace

void Archive::add_name(std::string name) {
  if (name.starts_with("__MACOSX/") || base_name(name).starts_with("._") || base_name(name) == ".DS_Store") return;
  if (names_.size() == kMostArchiveFiles) {
    fail(fmt::format("a folder or archive with more than {} files is past tarry's limit", format_count(names_.size())));
  }
  names_.push_back(std::move(name));
}

void Archive::sort_names() { std::ranges::sort(names_); }

std::unique_ptr<Archive> open_folder(const std::string& path) { return std::make_unique<Folder>(path); }

std::unique_ptr<Archive> open_zip(const std::string& path, const std::string& name) {
  return std::make_unique<Zip>(zip_open(path.c_str(), ZIP_RDONLY, nullptr), name, std::filesystem::file_size(path));
}

std::unique_ptr<Archive> open_zip(Bytes content, const std::string& name) {
  zip_source_t* source = zip_source_buffer_create(content.data(), content.size(), 0, nullptr);
  zip_t* zip = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (zip == nullptr) zip_source_free(source);
  return std::make_unique<Zip>(zip, name, content.size());
}

}  // namespace tarry
