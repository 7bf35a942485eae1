#include <algorithm>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/form.h>
#include <tarry/formats/instruments/bundle/signature.h>
#include <tarry/formats/instruments/runs.h>

namespace tarry::instruments {
namespace {

constexpr const char* kForm = "form.template";
constexpr const char* kSignatureKey = "com.apple.xray.symbolstore.signature";

/// A `PFTSymbolData`: name, file, owner, something else, a count of (address, line) pairs, those, and start and size.
PlacedFunction placed_function_of(const std::vector<Archived>& fields) {
  constexpr size_t kFirstPair = 5;
  const auto number = [&](size_t index) { return index < fields.size() ? fields[index].number().value_or(0) : 0; };
  const size_t end = kFirstPair + 2 * std::min<uint64_t>(number(kFirstPair - 1), fields.size());
  if (fields.size() < end + 2) fail("a symbol has a layout that tarry does not know");
  PlacedFunction function{{{number(end)}, number(end + 1)}, fields[0].text(), fields[1].text(), fields[2]["$1"].text()};
  for (size_t index = kFirstPair; index < end; index += 2)
    function.lines.emplace_back(RuntimeAddress{number(index)}, low_half(number(index + 1)));
  std::ranges::sort(function.lines);
  return function;
}

}  // namespace

Form::Form(BundleFiles& files, Profile& profile) : files_(files), profile_(profile) {
  if (!files.has(kForm)) {
    profile.report({"no-form-template", Severity::Warning,
                    "The bundle has no form.template, which Instruments writes last: the recording was interrupted, or "
                    "the copy is incomplete. Its samples are whole, but the list of images is gone, so names may be "
                    "missing. Let xctrace finish saving after Ctrl-C."});
    return;
  }
  files.try_part(kForm, "names may be missing", [&] {
    for (const auto& [key, run] :
         archive_.emplace(files.read(kForm)).top()["com.apple.xray.run.data"]["$1"].entries()) {
      // Settings that all runs share are kept under other keys.
      const uint64_t number = parse_unsigned(key).value_or(0);
      if (number != 0 && number <= UINT32_MAX) runs_[number] = run;
    }
  });
}

std::vector<uint64_t> Form::runs() const {
  const auto numbers = std::views::keys(runs_);
  return {numbers.begin(), numbers.end()};
}

void Form::choose(uint64_t run, TraceTasks& tasks) {
  if (!archive_) return;
  run_ = runs_[run];
  files_.try_part(kForm, "names may be missing", [&] {
    for (const auto& [pid, symbols] : run_["symbolsByPid"].entries())
      symbols_[parse_unsigned(pid).value_or(0)] = symbols;
    for (const auto& [key, symbols] :
         archive_->top()["com.apple.xray.symbolstoremanager.symbolstores"][std::to_string(run)].entries()) {
      if (const auto pid = parse_unsigned(key.substr(key.rfind('.') + 1))) symbols_[*pid] = symbols;  // "DEVICE.PID"
    }
    for (const auto& [device, clock] : run_["mach_time_info"].entries()) {
      const std::vector<Archived> parts = clock.items();
      if (parts.size() < 3 || parts[2].real() <= 0) continue;
      first_tick_ = parts[0].number().value_or(0);
      tick_length_ = parts[1].real() / parts[2].real();
    }
    describe_run();
    name_tasks(tasks);
  });
}

void Form::describe_run() {
  const Archived info = run_["runInfo"];
  const Archived target = run_["target"];
  target_pid_ = target["_pid"] ? target["_pid"].number() : info["_targetProcessPid"].number();
  if (target_pid_ > uint64_t{INT32_MAX} || target_pid_ == 0U) target_pid_.reset();  // All processes were recorded.

  Run& run = profile_.run;
  run.template_name = info["_templateName"].text();
  if (run.template_name == "form") run.template_name.clear();  // An appended run names the file that it copied.
  run.system = trim(fmt::format("{} {}", info["_targetPlatform"].text(), info["_targetOperatingSystem"].text()));
  run.started = run_["startTime"].number().value_or(from_seconds(info["_rawStartTime"].real()));
  const std::string program =
      info ? info["_targetProcessName"].text() : std::string(base_name(target["_execname"].text()));
  if (!program.empty()) run.command = {program};
  profile_.status.duration = run_["runningTime"].number().value_or(from_seconds(info["_rawDuration"].real()));
  profile_.status.ending = info["_endReason"].text();

  Outline& outline = profile_.outline;
  outline.add_fact("arguments", info["_arguments"].text());
  outline.add_fact("device", run_["targetDevice"]["_productType"].text());
  outline.add_fact("Instruments", info["_instrumentVersion"].text());
  for (const Archived& object : run_["allObjects"].items()) {
    if (object.class_name() != "XRCore") continue;
    const uint64_t kind = object["topology"]["_clusterFlags"].number().value_or(0);
    if (kind == 1 || kind == 2) outline.cpu_kinds[low_half(object["$0"].number().value_or(0))] = kind == 1 ? "E" : "P";
  }
}

void Form::name_tasks(TraceTasks& tasks) {
  for (const Archived& process : run_["processDatas"].items()) {
    if (const auto pid = process["_pid"].number()) tasks.name_process(*pid, base_name(process["_execname"].text()));
  }
  for (const auto& [pid, symbols] : symbols_) {
    if (symbols[kSignatureKey]) tasks.name_process(pid, base_name(symbols["$2"].text()));
  }
  for (const auto& [tid, thread] : run_["threadsByTID"].entries()) {
    const Archived name = thread["preferredName"];
    tasks.name_thread(parse_unsigned(tid).value_or(0), (name ? name : thread["$4"]["overrideName"]).text());
  }
}

void Form::add_images(uint64_t pid, ImageMap& images) {
  const auto found = symbols_.find(pid);
  if (found == symbols_.end()) return;
  const Archived& symbols = found->second;
  files_.try_part(kForm, "names may be missing", [&] {
    for (const Archived& field : symbols.numbered_fields()) {
      if (field.class_name() == "PFTSymbolData") images.add(pid, placed_function_of(field.numbered_fields()));
    }
    const Bytes signature = (symbols[kSignatureKey] ? symbols[kSignatureKey] : symbols["$2"]).data();
    if (!signature.empty()) add_signature(pid, symbols, signature, images);
  });
}

void Form::add_signature(uint64_t pid, const Archived& symbols, Bytes signature, ImageMap& images) const {
  const Signature own = parse_signature(signature);
  for (Image image : own.images) {
    image.loaded = time_of_tick(image.loaded);
    images.add(pid, std::move(image));
  }
  // Processes share one list of the images in the shared cache, and say which of them they have loaded.
  const std::vector<Archived> loaded = symbols["dsc_load_addresses"].items();
  for (const auto& [uuid, cache] : archive_->top()["com.apple.xray.symbolstore.sharedcache.signatures"].entries()) {
    if (loaded.empty() || normal_uuid(uuid) != own.shared_cache_uuid) continue;
    const std::vector<std::pair<std::string, Archived>> entries = cache.entries();
    std::map<std::string, Archived> by_key(entries.begin(), entries.end());
    for (const Archived& key : loaded) {
      const Bytes one = by_key[key.text()].data();
      for (Image image : one.empty() ? std::vector<Image>() : parse_signature(one).images) {
        if (image.start) image.start = *image.start + own.shared_cache_base;
        image.linked_at.reset();
        image.loaded = 0;
        images.add(pid, std::move(image));
      }
    }
  }
}

Nanoseconds Form::time_of_tick(uint64_t tick) const {
  return tick <= first_tick_ ? 0 : from_seconds(static_cast<double>(tick - first_tick_) * tick_length_ / 1e9);
}

}  // namespace tarry::instruments
