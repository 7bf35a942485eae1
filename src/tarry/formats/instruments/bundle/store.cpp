#include <algorithm>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/formats/format.h>
#include <tarry/formats/input/xml.h>
#include <tarry/formats/instruments/bundle/keyed_archive.h>
#include <tarry/formats/instruments/bundle/store.h>

namespace tarry::instruments {
namespace {

constexpr uint32_t kStoreMagic = 0x12340A0A;
constexpr uint32_t kStoreVersion = 3;
constexpr size_t kLargestRow = 4096;
constexpr size_t kRowsAtOnce = 1024;
constexpr size_t kMostColumns = 256;

/// The `_type` of a field in a descriptor.
enum FieldType : uint8_t { Word32 = 1, Word64 = 2, PackedHeader = 4, IntervalHeader = 6, PointHeader = 7 };

size_t size_of_field(uint64_t type) {
  constexpr std::array<size_t, 8> kSizes{0, 4, 8, 0, 9, 0, 24, 16};
  return type < kSizes.size() ? kSizes[type] : 0;
}

class SchemaParser final : public XmlHandler {
 public:
  std::string name;
  std::vector<Store::Column> columns;

  void open(std::string_view element, const XmlAttributes& attributes) override {
    if (element == "schema") name = attributes["name"];
    if (element != "column") return;
    if (columns.size() == kMostColumns) fail("it has too many columns");
    std::string_view type = attributes["engineeringType"];
    if (type.starts_with("XR") && type.ends_with("TypeID")) type = type.substr(2, type.size() - 8);
    columns.push_back(
        {std::string(attributes["mnemonic"]), std::string(type), std::string(attributes["topologyField"])});
  }
  void close(std::string_view /*element*/, std::string_view /*text*/) override {}
};

}  // namespace

RowStream::RowStream(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
  std::array<uint8_t, 20> start{};
  ByteReader header(source_->read(start));
  const uint32_t magic = header.u32();
  if (const uint32_t version = header.u32(); magic != kStoreMagic || version != kStoreVersion) {
    fail(fmt::format("it has a layout that tarry does not know: magic {:#x}, version {}", magic, version));
  }
  header.skip(4);
  const uint32_t first_row = header.u32();
  row_size_ = header.u32();
  if (first_row < start.size() || first_row > 1U << 20U || row_size_ == 0 || row_size_ > kLargestRow)
    fail("its header is damaged");
  source_->read_up_to(first_row - start.size(), buffer_);
  buffer_.resize(kRowsAtOnce * row_size_);
}

Bytes RowStream::next() {
  if (unread_.empty()) unread_ = source_->read(buffer_);
  if (unread_.size() < row_size_) return {};
  const Bytes row = unread_.first(row_size_);
  if (std::ranges::all_of(row, [](uint8_t byte) { return byte == 0; })) return {};
  unread_ = unread_.subspan(row_size_);
  return row;
}

Store::Store(BundleFiles& files, std::string folder) : files_(files), folder_(std::move(folder)) {
  SchemaParser schema;
  if (const std::optional<std::string> problem = parse_xml(*files.open(folder_ + "schema.xml"), schema)) fail(*problem);
  name_ = std::move(schema.name);
  columns_ = std::move(schema.columns);
}

size_t Store::column(std::string_view mnemonic) const {
  return std::ranges::find(columns_, mnemonic, &Column::mnemonic) - columns_.begin();
}

std::map<std::string, std::vector<std::string>> Store::settings() const {
  std::map<std::string, std::vector<std::string>> settings;
  const std::string name = folder_ + "spec.plist";
  if (!files_.has(name)) return settings;
  files_.try_part(name, "the table's settings are unknown", [&] {
    const KeyedArchive spec(files_.read(name));
    for (const auto& [key, value] : spec.top()["root"]["attributes"].entries()) {
      std::vector<std::string>& values = settings[key];
      for (const Archived& item : value.items()) values.push_back(item.text());
      if (std::string text = value.text(); !text.empty()) values.push_back(std::move(text));
    }
  });
  return settings;
}

std::optional<uint64_t> Store::declared_rows() const {
  return guarded([&] {
           const KeyedArchive descriptor(files_.read(folder_ + "bulkstore_descriptor"));
           return descriptor.top()["root"]["$0"]["_props"]["next_event_id"].number();
         })
      .value_or(std::nullopt);
}

bool Store::has_rows() const {
  // An interrupted recording has rows that its descriptor does not count. A table that cannot be read is not empty:
  // reading it tells the user why.
  const std::optional<uint64_t> declared = declared_rows();
  const auto first_row_exists = [&] { return !RowStream(files_.open(folder_ + "bulkstore")).next().empty(); };
  return declared > 0U || guarded(first_row_exists).value_or(!declared);
}

std::vector<Store::Field> Store::declared_fields() const {
  return guarded([&] {
           const KeyedArchive descriptor(files_.read(folder_ + "bulkstore_descriptor"));
           std::vector<Field> fields;
           for (const Archived& field : descriptor.top()["root"]["$0"]["_fields"].items()) {
             fields.push_back({field["$0"]["_name"].text(), field["$0"]["_type"].number().value_or(0)});
           }
           return fields;
         })
      .value_or(std::vector<Field>());
}

/// Instruments 8 writes no descriptor, and an interrupted recording may lack one. The row size confirms the guess.
std::vector<Store::Field> Store::usual_fields(size_t row_size) const {
  std::vector<Field> fields(1);
  size_t size = 0;
  for (const Column& column : columns_) {
    if (!column.topology_field.empty()) continue;
    const bool is_wide = column.type.ends_with("Weight") || column.type == "ThreadID" || column.type == "ThreadName" ||
                         column.mnemonic.starts_with("arg");
    size += size_of_field(fields.emplace_back(Field{column.mnemonic, is_wide ? Word64 : Word32}).type);
  }
  for (const FieldType header : {PackedHeader, PointHeader, IntervalHeader}) {
    if (size + size_of_field(header) == row_size) fields.front().type = header;
  }
  return fields;
}

std::vector<Store::Cell> Store::lay_out(size_t row_size) const {
  std::vector<Field> fields = declared_fields();
  if (fields.empty()) fields = usual_fields(row_size);
  const uint64_t header = fields.front().type;
  std::map<std::string, Cell> places;
  if (header == PackedHeader) {
    places = {{"XRTraceRelativeTimestampFieldID", {0, 0, 50}}, {"XRCategory1FieldID", {5, 10, 22}}};
  } else {
    const size_t categories = header == IntervalHeader ? 16 : 8;
    places = {{"XRTraceRelativeTimestampFieldID", {0, 0, 64}},
              {"XRCategory1FieldID", {categories, 0, 32}},
              {"XRCategory2FieldID", {categories + 4, 0, 32}}};
    if (header == IntervalHeader) places["XRDurationFieldID"] = {8, 0, 64};
  }

  size_t offset = 0;
  bool is_known = header >= PackedHeader;
  for (const Field& field : fields) {
    const size_t size = size_of_field(field.type);
    if (offset > 0) places[field.name] = {offset, 0, static_cast<unsigned>(8 * size)};
    is_known &= size > 0 && (offset == 0 || size <= sizeof(uint64_t));
    offset += size;
  }
  if (!is_known || offset != row_size) {
    fail(fmt::format("it has a layout that tarry does not know: rows of {} bytes with a header of type {}", row_size,
                     header));
  }
  std::vector<Cell> cells;
  cells.reserve(columns_.size());
  for (const Column& column : columns_)
    cells.push_back(places[column.topology_field.empty() ? column.mnemonic : column.topology_field]);
  return cells;
}

uint64_t Store::for_each_row(const std::function<bool(std::span<const uint64_t>)>& visit) const {
  RowStream rows(files_.open(folder_ + "bulkstore"));
  const std::vector<Cell> cells = lay_out(rows.row_size());
  std::vector<uint64_t> values(cells.size() + 1, kAbsent);
  const uint64_t declared = declared_rows().value_or(0);
  uint64_t count = 0;
  for (Bytes row; (declared == 0 || count < declared) && !(row = rows.next()).empty();) {
    for (size_t index = 0; index < cells.size(); ++index) {
      const Cell& cell = cells[index];
      if (cell.bits == 0) continue;
      ByteReader in(row, cell.offset);
      const uint64_t all_ones = kAbsent >> (64 - cell.bits);
      const uint64_t value = (cell.bits > 32 ? in.u64() : in.u32()) >> cell.shift & all_ones;
      values[index] = value == all_ones ? kAbsent : value;
    }
    ++count;
    if (!visit(values)) return count;
  }
  if (count < declared)
    fail(fmt::format("it ends after {} of its {}", format_count(count), format_count(declared, "row")));
  return count;
}

}  // namespace tarry::instruments
