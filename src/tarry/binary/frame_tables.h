#pragma once

#include <vector>

#include <tarry/binary/object_file.h>
#include <tarry/unwind/module_frames.h>

namespace tarry {

/// A binary's `.eh_frame` and `.debug_frame`, indexed for the unwinder.
class FrameTables : public unwind::ModuleFrames {
 public:
  explicit FrameTables(ObjectFile::Shared object);
  FrameTables(const FrameTables&) = delete;
  FrameTables& operator=(const FrameTables&) = delete;
  virtual ~FrameTables() = default;

  std::optional<unwind::FrameDescription> description_at(FileAddress address) const override;
  Bytes code_before(FileAddress address) const override;
  Bytes code_from(FileAddress address) const override { return object_->bytes_from(address); }
  bool is_entry_code(FileAddress address) const override;

 protected:
  const ObjectFile& object() const { return *object_; }

 private:
  struct OwnedTable {
    unwind::FrameTable table;
    std::vector<uint8_t> inflated;
    std::vector<unwind::FrameIndex::Entry> entries;
  };

  void load_eh_frame(OwnedTable& owned) const;
  void index_section(std::string_view name, OwnedTable& owned) const;

  ObjectFile::Shared object_;
  // Loaded on first use: most binaries are never sampled, and few need `.debug_frame`.
  mutable std::optional<OwnedTable> eh_frame_;
  mutable std::optional<OwnedTable> debug_frame_;
};

}  // namespace tarry
