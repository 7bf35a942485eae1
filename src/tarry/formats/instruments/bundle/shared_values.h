#pragma once

#include <tarry/formats/instruments/bundle/files.h>

namespace tarry::instruments {

/// A uniquer: numbered arrays of integers. Its data file is inflated only as far as it is used, as most is padding.
class ArrayPool {
 public:
  /// `folder` has a closing slash. Nothing is read yet.
  ArrayPool(BundleFiles& files, std::string folder) : files_(files), folder_(std::move(folder)) {}

  /// Empty for an absent index. Throws if there is no such array.
  std::vector<uint64_t> operator[](uint64_t index);

 private:
  BundleFiles& files_;
  std::string folder_;
  std::unique_ptr<ByteSource> index_source_;
  std::unique_ptr<ByteSource> data_source_;
  std::vector<uint8_t> index_;
  std::vector<uint8_t> data_;
};

/// What the cells of a run's tables refer to.
class SharedValues {
 public:
  /// `core` is the run's folder, with a closing slash.
  SharedValues(BundleFiles& files, const std::string& core);

  /// Empty if there is no such string.
  std::string_view string(uint64_t index) const {
    return index < strings_.size() ? strings_[index] : std::string_view();
  }

  uint64_t pid_of(uint64_t process);
  /// The pid and the tid.
  std::pair<uint64_t, uint64_t> ids_of(uint64_t thread);

  ArrayPool arrays;
  /// Pairs of a type and a value, for cells that may hold any type.
  ArrayPool typed;
  /// Whether a type in `typed` is a time. Nothing if the bundle does not say.
  std::optional<bool> is_time(uint64_t type);

 private:
  BundleFiles& files_;
  std::string folder_;
  std::vector<std::string> strings_;
  std::optional<std::vector<std::string>> type_names_;
};

}  // namespace tarry::instruments
