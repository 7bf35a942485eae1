#pragma once

#include <set>

#include <tarry/formats/instruments/bundle/form.h>
#include <tarry/formats/instruments/bundle/shared_values.h>
#include <tarry/formats/instruments/bundle/store.h>

namespace tarry::instruments {

/// What the readers of one run's samples and allocations share: its threads, and its images.
class RunContext {
 public:
  RunContext(BundleFiles& bundle, Form& form, uint64_t run, const ReadOptions& options, Profile& into);

  /// Takes the names of threads and processes, and the loading of images, from the tables that tell of them.
  void learn_from(const std::vector<Store>& stores, SharedValues& values);
  /// Call this before the first address of a process is located.
  void need_images_of(uint64_t pid);
  /// Their layout changed in the version that raised the addresses of stacks.
  bool has_recent_symbol_archives();
  void finish();

  BundleFiles& files;
  Profile& profile;
  const uint64_t number;
  TraceTasks tasks;
  ImageMap images;

 private:
  void learn_names(const Store& store, SharedValues& values);
  void learn_image_loads(const Store& store);

  Form& form_;
  std::set<uint64_t> processes_with_images_;
  std::vector<const Store*> kdebug_tables_;
  SharedValues* values_ = nullptr;
  std::multimap<uint64_t, Image> image_loads_;
  bool lacks_images_ = false;
};

}  // namespace tarry::instruments
