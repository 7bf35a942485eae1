#pragma once

// What Xcode Instruments writes. docs/instruments.md says what is read, and what of that is checked on real files.

#include <tarry/formats/format.h>

namespace tarry {

/// A `.trace` bundle, as a folder or zipped.
extern const Format kInstrumentsBundleFormat;
/// The output of `xctrace export`.
extern const Format kInstrumentsXmlFormat;
/// The text that Edit > Deep Copy makes of a call tree.
extern const Format kDeepCopyFormat;

}  // namespace tarry
