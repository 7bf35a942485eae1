#pragma once

#include <compare>
#include <cstdint>

namespace tarry {

template <class Space>
struct Address {
  uint64_t value = 0;

  constexpr auto operator<=>(const Address&) const = default;
  constexpr Address operator+(uint64_t offset) const { return {value + offset}; }
  constexpr uint64_t operator-(Address other) const { return value - other.value; }
};

/// Where an instruction is in a running process.
using RuntimeAddress = Address<struct RuntimeSpace>;
/// Where the linker put an instruction: the address that symbols and debug information use.
using FileAddress = Address<struct FileSpace>;

/// The run-time address after a call. It may belong to the next line or function, so it cannot be looked up.
struct ReturnAddress {
  uint64_t value = 0;
};

/// Run-time address minus file address, modulo 2^64. Apple's tools call it the slide.
struct LoadBias {
  uint64_t value = 0;

  constexpr auto operator<=>(const LoadBias&) const = default;
};

/// An address inside the call instruction.
constexpr RuntimeAddress call_site(ReturnAddress address) { return {address.value - 1}; }

constexpr FileAddress to_file(RuntimeAddress address, LoadBias bias) { return {address.value - bias.value}; }
constexpr LoadBias bias_between(RuntimeAddress loaded, FileAddress linked) { return {loaded.value - linked.value}; }

template <class AddressType>
struct Range {
  AddressType start;
  uint64_t size = 0;

  constexpr AddressType end() const { return start + size; }
  constexpr bool contains(AddressType address) const { return address - start < size; }
};

using FileRange = Range<FileAddress>;
using RuntimeRange = Range<RuntimeAddress>;

}  // namespace tarry
