// Touches 50,000 fresh pages on line 13, and computes elsewhere.
#include <sys/mman.h>

#include "common.h"

constexpr long kPages = 50'000;
constexpr long kPageSize = 4096;

KEEP void touch_pages() {
  void* memory = mmap(nullptr, kPages * kPageSize, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, kPages * kPageSize, MADV_NOHUGEPAGE);
  for (long page = 0; page < kPages; ++page) {
    static_cast<volatile char*>(memory)[page * kPageSize] = 1;
    if (page % 1000 == 0) burn(5);
  }
}

int main() { touch_pages(); }
