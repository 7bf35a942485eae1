#pragma once

#include <cli/command.h>
#include <tarry/workflow/record_to_file.h>

namespace tarry::cli {

/// What `record` and `cargo` share: the recording flags, the live line and the summary.
class RecordingCommand : public Command {
 public:
  void declare(Arguments& arguments) final;
  int run(Console& console) final;
  int failure_status() const final { return exit_status::kRecordFailure; }

 protected:
  struct Subject {
    /// Unless it is zero, the command ends with it.
    int status = 0;
    /// The stem and the folder of the default output.
    std::string name;
    std::string folder;
    /// Where the program runs, if not here.
    std::string working_folder;
  };

  virtual void declare_own(Arguments& arguments) = 0;
  /// Completes `options_` with a command or a process.
  virtual Subject choose_subject(Console& console) = 0;

  RecordOptions options_;
  bool uses_xctrace_ = kRecordsWithXctrace;
  bool opens_page_ = false;

 private:
  void choose_template();
  int record_with_own_recorder(const Console& console, IfTaken if_taken);
  /// Prints the summary, and opens the page if that is wanted. Returns whether the profile has samples.
  bool present_profile(const Console& console) const;

  std::string template_;
  std::string output_;
  bool force_ = false;
  bool has_rate_ = false;
  bool has_causal_flags_ = false;
  bool lists_templates_ = false;
};

}  // namespace tarry::cli
