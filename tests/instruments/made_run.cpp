#include <algorithm>

#include <fmt/core.h>
#include <zlib.h>

#include <tests/instruments/made_run.h>

namespace tarry::testing {
namespace {

template <class Value>
uint64_t index_in(std::vector<Value>& values, const Value& value) {
  const uint64_t index = std::ranges::find(values, value) - values.begin();
  if (index == values.size()) values.push_back(value);
  return index;
}

bool is_wide(const std::string& type) { return type.ends_with("Weight") || type == "ThreadName" || type == "Uint64"; }

/// Small blocks, so that arrays lie in several.
void write_uniquer(const std::vector<std::vector<uint64_t>>& arrays, const std::string& folder, BundleFiles& files) {
  constexpr uint32_t kBlockSize = 128;
  std::string index;
  put(index, uint32_t{0x01234567});
  index.resize(28);
  put(index, kBlockSize, uint64_t{0});
  std::string data = index;
  for (const std::vector<uint64_t>& array : arrays) {
    put(index, static_cast<uint32_t>(data.size() % kBlockSize), static_cast<uint32_t>(data.size() / kBlockSize));
    put(data, static_cast<uint32_t>(array.size()));
    for (const uint64_t value : array) put(data, value);
  }
  files[folder + "integeruniquer.index"] = index;
  files[folder + "integeruniquer.data"] = data;
}

}  // namespace

std::string zlib_compressed(const std::string& content) {
  uLongf size = compressBound(content.size());
  std::string compressed(size, 0);
  compress2(reinterpret_cast<Bytef*>(compressed.data()), &size, reinterpret_cast<const Bytef*>(content.data()),
            content.size(), 1);
  return compressed.substr(0, size);
}

std::string bulk_file(size_t row_size, const std::string& rows) {
  std::string file;
  put(file, 0x12340A0AU, 3U, 40U, 4096U, static_cast<uint32_t>(row_size));
  file.resize(4096);
  return file + rows + std::string(3 * row_size, 0);
}

uint64_t MadeRun::string(const std::string& text) { return index_in(strings_, text); }
uint64_t MadeRun::array(const std::vector<uint64_t>& values) { return index_in(arrays_, values); }
uint64_t MadeRun::typed_weight(bool is_time, uint64_t value) {
  return index_in(typed_arrays_, {is_time ? 1U : 0U, value});
}

uint64_t MadeRun::backtrace(std::vector<uint64_t> addresses) {
  if (addresses.empty()) return kNoCell;
  if (generation_ >= Generation::V134) {
    ++addresses[0];
  } else {
    std::for_each(addresses.begin() + 1, addresses.end(), [](uint64_t& caller) { --caller; });
  }
  addresses.push_back(0);
  const uint64_t process = array({kPid, 0}) << 32U;
  const uint64_t fragments =
      array({process | array({addresses[0]}), process | array({addresses.begin() + 1, addresses.end()})});
  return generation_ == Generation::V264 ? array({fragments, 0}) : fragments;
}

uint64_t MadeRun::callstack(const std::vector<uint64_t>& addresses, uint64_t link) {
  if (addresses.empty()) return kNoCell;
  std::vector<uint64_t> parts{array({addresses.begin() + 1, addresses.end()}), addresses[0], array({kPid, 0})};
  if (generation_ == Generation::V264) parts.push_back(0);
  if (link != 0) parts.push_back(link);
  return array(parts);
}

MadeRun::Table& MadeRun::table(const std::string& name, std::vector<std::pair<std::string, std::string>> columns,
                               Plist::Entries settings) {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found != tables.end() ? *found : tables.emplace_back(Table{name, std::move(columns), std::move(settings)});
}

void MadeRun::add_time(uint64_t tid, uint64_t core, const std::vector<uint64_t>& addresses, int count,
                       const char* state) {
  Table& profile = table("time-profile", {{"core", "CPUCore"},
                                          {"thread-state", "ThreadState"},
                                          {"weight", "TimeSampleWeight"},
                                          {"stack", backtrace_type()}});
  Table& raw =
      table("time-sample",
            {{"core-index", "CPUCore"}, {"thread-state", "ThreadState"}, {"cp-user-callstack", "CoreProfileCallstack"}},
            {{"sample-rate-micro-seconds", 1000}});
  while (count-- > 0) {
    now += 1'000'000;
    profile.rows.push_back({now, thread(kPid, tid), core, string(state), 1'000'000, backtrace(addresses)});
    raw.rows.push_back({now, thread(kPid, tid), core, string(state), callstack(addresses)});
  }
}

void MadeRun::write_table(const Table& table, const std::string& folder, BundleFiles& files) const {
  const bool is_packed = generation_ < Generation::V13;
  const auto field = [](const std::string& name, int type) {
    return Plist::numbered("XRFieldDescriptor", {Plist::dictionary({{"_name", name}, {"_type", type}})});
  };
  std::string schema = fmt::format(
      R"(<schema name="{}"><column mnemonic="time" engineeringType="XRSampleTimestampTypeID" )"
      R"(topologyField="XRTraceRelativeTimestampFieldID"/><column mnemonic="thread" engineeringType="XRThreadTypeID" )"
      R"(topologyField="XRCategory1FieldID"/>)",
      table.name);
  std::vector<Plist> fields{field("topology", is_packed ? 4 : 7)};
  size_t row_size = is_packed ? 9 : 16;
  for (const auto& [mnemonic, type] : table.columns) {
    schema += fmt::format(R"(<column mnemonic="{}" engineeringType="XR{}TypeID"/>)", mnemonic, type);
    fields.push_back(field(mnemonic, is_wide(type) ? 2 : 1));
    row_size += is_wide(type) ? 8 : 4;
  }

  std::string rows;
  for (const std::vector<uint64_t>& row : table.rows) {
    is_packed ? put(rows, row[0] | row[1] << 50U, static_cast<uint8_t>(row[1] >> 14U)) : put(rows, row[0], row[1]);
    for (size_t index = 0; index < table.columns.size(); ++index) {
      is_wide(table.columns[index].second) ? put(rows, row[index + 2])
                                           : put(rows, static_cast<uint32_t>(row[index + 2]));
    }
  }
  files[folder + "schema.xml"] = schema + "</schema>";
  files[folder + "bulkstore"] = bulk_file(row_size, rows);
  files[folder + "spec.plist"] = Plist::archive(
      {{"root", Plist::object("XRAnalysisCoreTableSpec", {{"attributes", Plist::dictionary(table.settings)}})}});
  if (generation_ == Generation::V8) return;
  const Plist description = Plist::dictionary(
      {{"_props", Plist::dictionary({{"next_event_id", table.rows.size()}})}, {"_fields", Plist::array(fields)}});
  files[folder + "bulkstore_descriptor"] =
      Plist::archive({{"root", Plist::numbered("XRBulkStoreDescriptor", {description})}});
}

void MadeRun::write(const std::string& core_folder, BundleFiles& files) const {
  BundleFiles own;
  for (size_t index = 0; index < tables.size(); ++index)
    write_table(tables[index], fmt::format("stores/indexed-store-{}/", index), own);
  write_uniquer(arrays_, "uniquing/arrayUniquer/", own);
  write_uniquer(typed_arrays_, "uniquing/typedArrayUniquer/", own);
  own["uniquing/EngineeringTypes.etypes"] =
      Plist::archive({{"root", Plist::array({"XRPMCEventTypeID", "XRTimeSampleWeightTypeID"})}});
  std::string& strings = own["uniquing/strings"] =
      R"(<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "PropertyList-1.0.dtd"><plist><array>)";
  for (const std::string& text : strings_) strings += "<string>" + text + "</string>";
  strings += "</array></plist>";
  for (const auto& [name, content] : own)
    files[core_folder + name] = generation_ == Generation::V8 ? content : zlib_compressed(content);
}

}  // namespace tarry::testing
