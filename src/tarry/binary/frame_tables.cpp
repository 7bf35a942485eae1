#include <algorithm>
#include <utility>

#include <tarry/base/byte_cursor.h>
#include <tarry/binary/frame_tables.h>

namespace tarry {
namespace {

/// Start-up code without unwind rules, as in the dynamic loader and in musl, is no longer than this.
constexpr uint64_t kEntryCodeSize = 128;
constexpr uint64_t kLongestCall = 8;

}  // namespace

FrameTables::FrameTables(ObjectFile::Shared object) : object_(std::move(object)) {}

std::optional<unwind::FrameDescription> FrameTables::description_at(FileAddress address) const {
  if (!eh_frame_) load_eh_frame(eh_frame_.emplace());
  if (auto description = eh_frame_->table.find(address)) return description;
  if (!debug_frame_) index_section(".debug_frame", debug_frame_.emplace());
  return debug_frame_->table.find(address);
}

Bytes FrameTables::code_before(FileAddress address) const {
  return ByteCursor(object_->bytes_from({address.value - kLongestCall})).take(kLongestCall);
}

bool FrameTables::is_entry_code(FileAddress address) const {
  const std::optional<FileAddress>& entry = object_->layout().entry;
  return entry && FileRange{*entry, kEntryCodeSize}.contains(address) && !description_at(*entry);
}

void FrameTables::load_eh_frame(OwnedTable& owned) const {
  const std::optional<FileAddress>& address = object_->layout().eh_frame_header;
  const auto header = address ? unwind::parse_frame_header(object_->bytes_from(*address), *address) : std::nullopt;
  if (header && !header->index.entries.empty()) {
    owned.table = {{object_->bytes_from(header->eh_frame), header->eh_frame}, header->index};
  } else {
    index_section(".eh_frame", owned);  // Static programs have no index of their own.
  }
}

void FrameTables::index_section(std::string_view name, OwnedTable& owned) const {
  const std::optional<Section> found = object_->section(name, owned.inflated);
  if (!found || object_->layout().segments.empty()) return;
  const unwind::FrameSection section{found->bytes, found->address, name == ".debug_frame"};
  const FileAddress base = object_->layout().segments.front().range.start;

  for (std::optional<uint64_t> offset = 0; offset; offset = section.entry_after(*offset)) {
    const auto description = section.description_at(*offset);
    if (!description || description->code.start.value == 0) continue;  // Zero is a discarded function.
    const uint64_t code = description->code.start - base;
    if (std::in_range<int32_t>(code) && std::in_range<int32_t>(*offset)) {
      owned.entries.push_back({static_cast<int32_t>(code), static_cast<int32_t>(*offset)});
    }
  }
  std::ranges::sort(owned.entries, {}, &unwind::FrameIndex::Entry::code);
  const Bytes entries(reinterpret_cast<const uint8_t*>(owned.entries.data()), std::span(owned.entries).size_bytes());
  owned.table = {section, {entries, base}};
}

}  // namespace tarry
