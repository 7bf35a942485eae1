#pragma once

#include <deque>
#include <map>

#include <tests/instruments/plist_writer.h>

namespace tarry::testing {

/// Each is the first version with a new layout.
enum class Generation : uint8_t {
  V8,    ///< Plain files, 9-byte row headers and no descriptors; symbols in form.template.
  V9,    ///< Compressed, with descriptors.
  V13,   ///< 16-byte row headers; symbol archives of version 1.
  V134,  ///< Addresses one too high; symbol archives of version 7.
  V264,  ///< Tagged stacks.
};

using BundleFiles = std::map<std::string, std::string>;

constexpr uint64_t kNoCell = ~uint64_t{0};

std::string zlib_compressed(const std::string& content);
/// The header and the rows of a `bulkstore` or `.oa` file, with its padding.
std::string bulk_file(size_t row_size, const std::string& rows);

/// The tables of one run of a bundle that a test spells out. The first two columns are always time and thread.
class MadeRun {
 public:
  struct Table {
    std::string name;
    /// Mnemonics and engineering types.
    std::vector<std::pair<std::string, std::string>> columns;
    Plist::Entries settings;
    std::vector<std::vector<uint64_t>> rows;
  };

  explicit MadeRun(Generation generation) : generation_(generation) {}

  // Cells.
  uint64_t string(const std::string& text);
  uint64_t array(const std::vector<uint64_t>& values);
  uint64_t thread(uint64_t pid, uint64_t tid) { return array({tid, array({pid, 0})}); }
  uint64_t typed_weight(bool is_time, uint64_t value);
  /// A leaf and return addresses, which are stored as the generation has them.
  uint64_t backtrace(std::vector<uint64_t> addresses);
  uint64_t callstack(const std::vector<uint64_t>& addresses, uint64_t link = 0);
  const char* backtrace_type() const { return generation_ == Generation::V264 ? "TaggedBacktrace" : "Backtrace"; }

  /// `columns` come after time and thread. A table that exists is returned as it is.
  Table& table(const std::string& name, std::vector<std::pair<std::string, std::string>> columns = {},
               Plist::Entries settings = {});
  /// Adds `count` milliseconds to `time-profile`, and to the `time-sample` table that it is made from.
  void add_time(uint64_t tid, uint64_t core, const std::vector<uint64_t>& addresses, int count,
                const char* state = "Running");

  void write(const std::string& core_folder, BundleFiles& files) const;

  static constexpr uint64_t kPid = 42;
  uint64_t now = 0;
  std::deque<Table> tables;

 private:
  void write_table(const Table& table, const std::string& folder, BundleFiles& files) const;

  Generation generation_;
  std::vector<std::string> strings_{""};
  std::vector<std::vector<uint64_t>> arrays_{{}};
  std::vector<std::vector<uint64_t>> typed_arrays_;
};

}  // namespace tarry::testing
