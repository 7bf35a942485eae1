#include <algorithm>

#include <tarry/base/text.h>
#include <tests/instruments/made_bundle.h>

namespace tarry::testing {
namespace {

constexpr uint64_t kPageZeroSize = uint64_t{1} << 32U;
const std::string kCacheUuid(16, '\xCC');

std::string padded(std::string text, size_t size) {
  text.resize(size);
  return text;
}

std::string dashed(const std::string& uuid) {
  std::string text = to_hex(as_bytes(uuid));
  for (char& digit : text) digit = static_cast<char>(std::toupper(digit));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

std::string signature(const std::vector<MadeImage>& images, uint64_t cache_base) {
  std::string bytes;
  put(bytes, 0xFF01FF02U, 1U, 42U, 0U, 0U, static_cast<uint32_t>(images.size()));
  for (const MadeImage& image : images) {
    const std::string path = padded(image.path, image.path.size() / 8 * 8 + 8);
    bytes += image.uuid;
    put(bytes, 0U, 0U, image.load_tick, uint64_t{INT64_MAX}, 0x0100000CU, 0U, image.is_executable ? 2U : 1U,
        static_cast<uint32_t>(path.size()));
    bytes += path;
    if (image.is_executable) put(bytes += padded("__PAGEZERO", 16), uint64_t{0}, kPageZeroSize);
    put(bytes += padded("__TEXT", 16), image.start - image.cache_base, image.size);
  }
  put(bytes, 0x00C0FFEEU, 4U);
  put(bytes += kCacheUuid, cache_base);
  return bytes;
}

std::string symbol_archive(const MadeImage& image, uint32_t version) {
  std::string strings = std::string("MACH_HEADER") + '\0';
  const auto string = [&](const std::string& text) {
    strings += text + '\0';
    return static_cast<uint32_t>(strings.size() - text.size() - 1);
  };
  const uint32_t file = string("/src/main.c");
  std::string segments;
  if (image.is_executable) put(segments, image.size, kPageZeroSize), segments += padded("__PAGEZERO", 16);
  put(segments, uint64_t{0}, image.size);
  segments += padded("__TEXT", 16);
  std::string functions;
  std::string inlines;
  std::string lines;
  for (const MadeFunction& function : image.functions) {
    put(functions, function.offset, function.size, 0U, 0U, string(function.linker_name),
        function.inlined.empty() ? UINT32_MAX : static_cast<uint32_t>(inlines.size() / 36));
    if (!function.inlined.empty()) {
      put(inlines, function.offset + function.size / 2, function.size / 2, 0x40000000U, string(function.inlined), 0U,
          UINT32_MAX, file, function.first_line, 1U);
    }
    for (uint32_t byte = 0; function.first_line != 0 && byte < function.size; ++byte) {
      put(lines, function.offset + byte, 1U, file, function.first_line + byte, 0U);
    }
  }
  const std::string body = segments + functions + inlines + lines + strings;
  std::string header;
  for (const size_t value : {size_t{version}, 0x60 + body.size(), segments.size() / 32, size_t{0},
                             image.functions.size(), inlines.size() / 36, lines.size() / 20}) {
    put(header, static_cast<uint32_t>(value));
  }
  header = padded(padded(header, 0x34) + image.uuid, 0x54);
  put(header, static_cast<uint32_t>(strings.size()));
  return padded(header, 0x60) + body;
}

Plist placed_symbols(const std::vector<MadeImage>& images) {
  std::vector<Plist> fields{9, "", "", "", 0};
  for (const MadeImage& image : images) {
    for (const MadeFunction& function : image.functions) {
      const uint64_t start = image.start + function.offset;
      std::vector<Plist> symbol{function.linker_name.substr(1), function.first_line != 0 ? "/src/main.c" : "",
                                Plist::numbered("PFTOwnerData", {"", image.path}), 0, uint64_t{function.size}};
      for (uint64_t byte = 0; byte < function.size; ++byte)
        symbol.insert(symbol.end(), {start + byte, function.first_line + byte});
      symbol.insert(symbol.end(), {start, uint64_t{function.size}});
      fields.push_back(Plist::numbered("PFTSymbolData", symbol));
    }
  }
  return Plist::numbered("XRIntKeyedDictionary", {1, MadeRun::kPid, Plist::numbered("PFTPersistentSymbols", fields)});
}

Plist core(int number, int flags) {
  return Plist::numbered("XRCore", {number},
                         {{"topology", Plist::object("DTCPUClusterInfo", {{"_clusterFlags", flags}})}});
}

std::string form_template(const MadeBundle& bundle) {
  std::vector<MadeImage> own;
  Plist::Entries cached;
  std::vector<Plist> cache_keys;
  uint64_t cache_base = 0;
  for (const MadeImage& image : bundle.images) {
    if (image.cache_base == 0) {
      own.push_back(image);
      continue;
    }
    cache_base = image.cache_base;
    cached.emplace_back(cache_keys.emplace_back(image.start - cache_base), Plist::data(signature({image}, 0)));
  }
  const Plist process = Plist::dictionary({{"_pid", MadeRun::kPid}, {"_execname", "/build/app"}});
  Plist::Entries run{
      {"target", process},
      {"processDatas", Plist::array({process})},
      {"mach_time_info", Plist::dictionary({{"device", Plist::array({1000, 125, 3})}})},
      {"allObjects", Plist::array({core(0, 1), core(5, 2)})},
      {"threadsByTID",
       Plist::numbered("XRIntKeyedDictionary", {1, 7, Plist::object("XRThread", {{"preferredName", "Main Thread"}})})}};
  const Plist symbols =
      Plist::numbered("PFTPersistentSymbols", {10, "", "/build/app"},
                      {{"com.apple.xray.symbolstore.signature", Plist::data(signature(own, cache_base))},
                       {"dsc_load_addresses", Plist::array(cache_keys)}});
  if (bundle.generation < Generation::V13) run.emplace_back("symbolsByPid", placed_symbols(bundle.images));

  Plist::Entries runs{{"XRRunListAllRunsDataKey", 0}};
  Plist::Entries stores;
  for (const auto& entry : bundle.runs) {
    runs.emplace_back(entry.first, Plist::dictionary(run));
    if (bundle.generation >= Generation::V13)
      stores.emplace_back(entry.first, Plist::dictionary({{"device.42", symbols}}));
  }
  return Plist::archive({{"com.apple.xray.run.data", Plist::numbered("XRRunListData", {0, Plist::dictionary(runs)})},
                         {"com.apple.xray.symbolstoremanager.symbolstores", Plist::dictionary(stores)},
                         {"com.apple.xray.symbolstore.sharedcache.signatures",
                          Plist::dictionary({{dashed(kCacheUuid), Plist::dictionary(cached)}})}});
}

}  // namespace

BundleFiles MadeBundle::files() const {
  BundleFiles files{{"form.template", form_template(*this)}};
  for (const auto& [number, run] : runs) run.write("corespace/run" + std::to_string(number) + "/core/", files);
  for (const MadeImage& image : images) {
    if (generation < Generation::V13 || image.functions.empty()) continue;
    files["symbols/stores/" + dashed(image.uuid) + ".symbolsarchive"] =
        symbol_archive(image, generation == Generation::V13 ? 1 : 7);
  }
  return files;
}

MadeBundle BundleTest::usual_bundle(Generation generation) {
  MadeBundle bundle(generation);
  bundle.images = {{"/build/app",
                    std::string(16, '\xAA'),
                    kApp,
                    0x8000,
                    {{"_main", 0x1000, 0x40, 100}, {"__Z4halfl", 0x1040, 0x20, 200, "burn"}, {"_tiny", 0x1060, 0x10}},
                    true},
                   {"/usr/lib/libm.dylib", std::string(16, '\xBB'), kLibrary, 0x4000, {{"_sqrt", 0x100, 0x20}}}};
  return bundle;
}

void BundleTest::save(const BundleFiles& files) const {
  succeed("rm -rf x.trace");
  for (const auto& [name, content] : files) write("x.trace/" + name, content);
}

}  // namespace tarry::testing
