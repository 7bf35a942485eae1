#pragma once

#include <tarry/binary/name_source.h>

namespace tarry::instruments {

/// A `.symbolsarchive`: the names, inlined calls and lines of the functions that a recording touched.
class SymbolArchive final : public NameSource {
 public:
  /// Throws if `bytes` are not one.
  explicit SymbolArchive(Bytes bytes);

  /// Only an executable's start is true. That of a library is zero.
  std::optional<FileRange> image() const override { return text_; }
  std::optional<FileRange> function_range(FileAddress address) const override;
  InlineChain chain_at(FileAddress address) override;

 private:
  /// These are the file's own records. Offsets count from `__TEXT`, and names are offsets in the string table.
  struct Function {
    uint32_t offset, size, flags, display_name, linker_name, first_inline;
  };
  struct Inline {
    Function function;
    uint32_t call_file, call_line, call_column;
  };
  struct Line {
    uint32_t offset, size, file, line, column;
  };

  std::string_view string_at(uint32_t offset) const;
  SourceFrame frame_of(const Function& function) const;
  const Inline* inline_at(const Function& function, uint64_t offset) const;

  FileRange text_;
  std::vector<Function> functions_;
  std::vector<Inline> inlines_;
  std::vector<Line> lines_;
  std::string strings_;
};

}  // namespace tarry::instruments
