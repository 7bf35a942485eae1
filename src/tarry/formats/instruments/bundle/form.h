#pragma once

#include <tarry/formats/instruments/bundle/files.h>
#include <tarry/formats/instruments/bundle/keyed_archive.h>
#include <tarry/formats/instruments/image_map.h>
#include <tarry/formats/instruments/trace_tasks.h>

namespace tarry::instruments {

/// `form.template`: what each run recorded, on which device, and where its processes had their images. Instruments
/// writes it last, so an interrupted recording has none; everything here then does nothing.
class Form {
 public:
  Form(BundleFiles& files, Profile& profile);

  std::vector<uint64_t> runs() const;
  /// Describes `run` in the profile, and names its processes and threads. The calls below are about this run.
  void choose(uint64_t run, TraceTasks& tasks);

  std::optional<uint64_t> target_pid() const { return target_pid_; }
  void add_images(uint64_t pid, ImageMap& images);

 private:
  void describe_run();
  void name_tasks(TraceTasks& tasks);
  void add_signature(uint64_t pid, const Archived& symbols, Bytes signature, ImageMap& images) const;
  Nanoseconds time_of_tick(uint64_t tick) const;

  BundleFiles& files_;
  Profile& profile_;
  std::optional<KeyedArchive> archive_;
  std::map<uint64_t, Archived> runs_;
  Archived run_;
  std::optional<uint64_t> target_pid_;
  /// By pid: since Instruments 13 a list of images, and before that the functions too.
  std::map<uint64_t, Archived> symbols_;
  uint64_t first_tick_ = 0;
  double tick_length_ = 1;
};

}  // namespace tarry::instruments
