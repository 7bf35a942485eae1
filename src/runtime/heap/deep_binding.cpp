#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <runtime/heap/deep_binding.h>
#include <runtime/link/system.h>

#include <initializer_list>
#include <string_view>

namespace tarry::runtime {
namespace {

template <class Entry>
const Entry* dynamic_table(const link_map& library, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    // The loader adds the bias itself, unless the section is read-only.
    if (const uint64_t address = entry->d_un.d_ptr; entry->d_tag == tag)
      return to_pointer<Entry>(address < library.l_addr ? address + library.l_addr : address);
  }
  return nullptr;
}

/// Looks it up in the GNU hash table: a head, a Bloom filter, buckets, and chains of hashes that end in an odd one.
const Elf64_Sym* find_symbol(const link_map& library, std::string_view name) {
  const auto* head = dynamic_table<uint32_t>(library, DT_GNU_HASH);
  if (head == nullptr || head[0] == 0) return nullptr;
  const uint32_t* buckets = head + 4 + 2 * size_t{head[2]};
  const uint32_t* chains = buckets + head[0];
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);
  for (uint32_t index = buckets[hash % head[0]]; index >= head[1]; ++index) {
    const Elf64_Sym& symbol = dynamic_table<Elf64_Sym>(library, DT_SYMTAB)[index];
    if (name == dynamic_table<char>(library, DT_STRTAB) + symbol.st_name) return &symbol;
    if (chains[index - head[1]] % 2 == 1) break;
  }
  return nullptr;
}

}  // namespace

void redirect_allocator_symbols() {
  // The table may share its page with code, so its protection is left alone.
  const long memory = system_call(SYS_openat, AT_FDCWD, "/proc/self/mem", O_WRONLY | O_CLOEXEC);
  if (memory < 0) return;
  for (const char* name :
       {"malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "posix_memalign", "valloc", "pvalloc"}) {
    dl_find_object next;
    if (_dl_find_object(dlsym(RTLD_NEXT, name), &next) != 0) continue;
    const Elf64_Sym* symbol = find_symbol(*next.dlfo_link_map, name);
    if (symbol == nullptr || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    // The program may define some of them itself, and pass the calls on.
    dl_find_object first;
    void* own = dlsym(RTLD_DEFAULT, name);
    if (_dl_find_object(own, &first) != 0 || first.dlfo_link_map->l_ld != _DYNAMIC) continue;
    const uint64_t value = to_word(own) - next.dlfo_link_map->l_addr;
    system_call(SYS_pwrite64, memory, &value, sizeof value, &symbol->st_value);
  }
  system_call(SYS_close, memory);
}

}  // namespace tarry::runtime
