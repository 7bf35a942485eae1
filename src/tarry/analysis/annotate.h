#pragma once

#include <tarry/analysis/function_match.h>
#include <tarry/analysis/row.h>
#include <tarry/model/decoded_blocks.h>

namespace tarry {

struct AnnotatedInstruction {
  Instruction instruction;
  /// The innermost; its inline chain leads to the function that holds the instruction.
  FrameId frame;
  Weight self;
  /// With the time in what it calls.
  Weight total;
  /// The function that it calls or jumps to, if that is another.
  std::string_view target_name;
};

/// The instructions that belong to the annotated function within one piece of machine code.
struct AnnotatedBlock {
  ModuleId module;
  /// Another function, if the annotated one is inlined into it.
  FunctionId host;
  Weight total;
  std::vector<AnnotatedInstruction> instructions;
};

struct AnnotatedLine {
  FrameId frame;
  Weight self;
  /// With the time in what it calls, inlined or not.
  Weight total;
};

struct SourceFile {
  /// Code that comes from this file, by which a local binary can vouch for the path.
  ModuleId module;
  FileAddress address;
  /// Empty until the caller reads it.
  std::vector<std::string> text;
};

struct Annotation {
  Row function;
  /// The weight in its own instructions, which include those of inlined callees.
  Weight own;
  /// The function is in the kernel, and the rest is about the program's code that leads to it.
  bool shows_kernel_entries = false;
  /// Heaviest first.
  std::vector<AnnotatedBlock> blocks;
  /// The lines that have weight, heaviest first: the function's and those of its inlined callees.
  std::vector<AnnotatedLine> lines;
  std::map<StringId, SourceFile> files;

  /// Empty if the file was not read or has no such line.
  std::string_view source_text(StringId file, uint32_t line) const;
};

/// The locations in `tree` that lie in `functions`, whose code `annotate` needs.
std::vector<LocationId> locations_in(const Profile& profile, const CallTree& tree, const FunctionSet& functions);

/// `function` is the combined row of `functions`.
Annotation annotate(const Profile& profile, const CallTree& tree, const FunctionSet& functions, const Row& function,
                    const DecodedBlocks& code, bool inlines);

}  // namespace tarry
