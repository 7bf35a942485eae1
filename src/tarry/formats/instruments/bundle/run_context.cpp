#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/run_context.h>
#include <tarry/formats/instruments/bundle/symbol_archive.h>

namespace tarry::instruments {
namespace {

// The kernel's trace points for the dynamic loader.
constexpr uint64_t kLoaderClass = 31;
constexpr uint64_t kUuidSubclass = 5;
constexpr uint64_t kImageMapped = 0;
constexpr uint64_t kLoaderMapped = 5;

constexpr const char* kSymbolArchives = "symbols/stores/";

std::shared_ptr<NameSource> open_symbol_archive(BundleFiles& files, std::string uuid) {
  constexpr size_t kUuidDigits = 32;
  if (uuid.size() != kUuidDigits) return nullptr;
  for (char& digit : uuid) digit = static_cast<char>(std::toupper(digit));
  for (const size_t dash : {8, 13, 18, 23}) uuid.insert(dash, 1, '-');
  const std::string name = kSymbolArchives + uuid + ".symbolsarchive";
  std::shared_ptr<NameSource> names;
  if (files.has(name))
    files.try_part(name, "one image has no names", [&] { names = std::make_shared<SymbolArchive>(files.read(name)); });
  return names;
}

}  // namespace

RunContext::RunContext(BundleFiles& bundle, Form& form, uint64_t run, const ReadOptions& options, Profile& into)
    : files(bundle),
      profile(into),
      number(run),
      tasks(into),
      images(into, options, [&bundle](const std::string& uuid) { return open_symbol_archive(bundle, uuid); }),
      form_(form) {
  form.choose(run, tasks);
}

bool RunContext::has_recent_symbol_archives() {
  const std::vector<std::string> names = files.names_under(kSymbolArchives);
  return !names.empty() && guarded([&] { return ByteReader(files.read(names.front())).u32() > 1; }).value_or(false);
}

void RunContext::learn_from(const std::vector<Store>& stores, SharedValues& values) {
  values_ = &values;
  for (const std::string_view name : {"process-info", "thread-info", "thread-name"}) {
    for (const Store& store : stores) {
      if (store.name() == name)
        files.try_part(store.folder(), "some threads have no names", [&] { learn_names(store, values); });
    }
  }
  for (const Store& store : stores) {
    if (store.name() == "kdebug") kdebug_tables_.push_back(&store);
  }
}

void RunContext::learn_names(const Store& store, SharedValues& values) {
  const size_t pid = store.column("pid");
  const size_t process_name = store.column("process-name");
  const size_t tid = store.column("tid");
  const size_t thread = store.column("thread");
  const size_t name = store.column("name");
  const size_t is_main = store.column("main-thread");
  store.for_each_row([&](std::span<const uint64_t> row) {
    if (store.name() == "process-info") {
      tasks.name_process(row[pid], values.string(row[process_name]));
    } else {
      const std::string_view own_name = values.string(high_half(row[name]));
      tasks.name_thread(row[tid] != kAbsent ? row[tid] : values.ids_of(row[thread]).second,
                        own_name.empty() && row[is_main] == 1 ? "Main Thread" : own_name);
    }
    return true;
  });
}

void RunContext::learn_image_loads(const Store& store) {
  const auto columns =
      std::to_array({store.column("class"), store.column("subclass"), store.column("code"), store.column("time"),
                     store.column("thread"), store.column("arg1"), store.column("arg2"), store.column("arg3")});
  store.for_each_row([&](std::span<const uint64_t> row) {
    const auto [kind, subclass, code, time, thread, uuid_start, uuid_end, address] = columns;
    if (row[kind] != kLoaderClass || row[subclass] != kUuidSubclass ||
        (row[code] != kImageMapped && row[code] != kLoaderMapped))
      return true;
    const std::array uuid{row[uuid_start], row[uuid_end]};
    image_loads_.emplace(values_->ids_of(row[thread]).first,
                         Image{.uuid = to_hex({reinterpret_cast<const uint8_t*>(uuid.data()), sizeof uuid}),
                               .start = RuntimeAddress{row[address]},
                               .loaded = row[time],
                               .source = MappingSource::LoadEvent});
    return true;
  });
}

void RunContext::need_images_of(uint64_t pid) {
  if (!processes_with_images_.insert(pid).second) return;
  form_.add_images(pid, images);
  if (images.has_images(pid) || pid == kKernelPid) return;

  for (const Store* store : std::exchange(kdebug_tables_, {})) {
    files.try_part(store->folder(), "some images have no address", [&] { learn_image_loads(*store); });
  }
  const auto [first, last] = image_loads_.equal_range(pid);
  std::for_each(first, last, [&](const auto& load) { images.add(pid, load.second); });
  if (first != last || std::exchange(lacks_images_, true)) return;
  // The trace still has names. A slide from the user can place them.
  for (const std::string& name : files.names_under(kSymbolArchives)) {
    const std::string_view file = base_name(name);
    images.add(ImageMap::kAnyProcess, Image{.uuid = normal_uuid(file.substr(0, file.find('.')))});
  }
}

void RunContext::finish() {
  if (const std::optional<uint64_t> target = form_.target_pid()) {
    tasks.process(*target);
    need_images_of(*target);
  }
  images.finish([&](uint64_t pid) { return tasks.process(pid); });
  tasks.finish();
}

}  // namespace tarry::instruments
