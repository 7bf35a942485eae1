#pragma once

#include <tarry/formats/instruments/bundle/files.h>

namespace tarry::instruments {

/// Streams the fixed-size rows of a `bulkstore` or an `.oa` file.
class RowStream {
 public:
  /// Throws unless the header is right.
  explicit RowStream(std::unique_ptr<ByteSource> source);

  size_t row_size() const { return row_size_; }
  /// Valid until the next call. Empty at the end of the file, and at the zeros that follow the last row.
  Bytes next();

 private:
  std::unique_ptr<ByteSource> source_;
  size_t row_size_ = 0;
  std::vector<uint8_t> buffer_;
  Bytes unread_;
};

/// All ones in a cell.
constexpr uint64_t kAbsent = ~uint64_t{0};

/// One table of a run.
class Store {
 public:
  struct Column {
    std::string mnemonic;
    /// Without the "XR" and "TypeID" around it.
    std::string type;
    /// The part of the row header that holds it, if one does.
    std::string topology_field;
  };

  /// Reads the schema. `folder` has a closing slash.
  Store(BundleFiles& files, std::string folder);

  const std::string& name() const { return name_; }
  const std::string& folder() const { return folder_; }
  const std::vector<Column>& columns() const { return columns_; }
  /// The index of a column, or else the number of columns, where a row has a cell that is always absent.
  size_t column(std::string_view mnemonic) const;

  /// How it was set up. A list has several values.
  std::map<std::string, std::vector<std::string>> settings() const;
  /// As its descriptor says; nothing without one.
  std::optional<uint64_t> declared_rows() const;
  bool has_rows() const;

  /// Gives `visit` the cells of each row, by column, until it returns false. Returns the number of rows that it gave.
  uint64_t for_each_row(const std::function<bool(std::span<const uint64_t>)>& visit) const;

 private:
  /// Where a column's bits are in a row.
  struct Cell {
    size_t offset = 0;
    unsigned shift = 0;
    unsigned bits = 0;
  };
  struct Field {
    std::string name;
    uint64_t type = 0;
  };

  std::vector<Field> declared_fields() const;
  std::vector<Field> usual_fields(size_t row_size) const;
  std::vector<Cell> lay_out(size_t row_size) const;

  BundleFiles& files_;
  std::string folder_;
  std::string name_;
  std::vector<Column> columns_;
};

}  // namespace tarry::instruments
