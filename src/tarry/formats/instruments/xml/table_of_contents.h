#pragma once

#include <tarry/formats/format.h>
#include <tarry/formats/input/xml.h>

namespace tarry::instruments {

/// Reads the output of `xctrace export --toc`, which describes a trace but holds none of its data.
class TableOfContents final : public XmlHandler {
 public:
  void open(std::string_view name, const XmlAttributes& attributes) override;
  void close(std::string_view name, std::string_view text) override;
  void finish(const ReadOptions& options, Profile& profile);

 private:
  struct ListedRun {
    uint64_t number = 0;
    Run run;
    RunStatus status;
    Outline outline;
    std::vector<std::pair<uint64_t, std::string>> processes;
  };

  std::vector<ListedRun> runs_;
  bool is_in_target_ = false;
};

}  // namespace tarry::instruments
