#include <dlfcn.h>
#include <runtime/link/next_function.h>

#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace tarry::runtime {

// The linker defines these.
[[gnu::visibility("hidden")]] extern NextSymbol first_next_symbol[] asm("__start_tarry_next");
[[gnu::visibility("hidden")]] extern NextSymbol end_of_next_symbols[] asm("__stop_tarry_next");

void find_next_functions() {
  for (NextSymbol* symbol = first_next_symbol; symbol != end_of_next_symbols; ++symbol) symbol->address();
}

void* NextSymbol::address_for(void* caller) {
  if (address() != nullptr) return address();
  // After a tail call, the caller is not the code that wanted it.
  Dl_info info{};
  for (const char* name : {dladdr(caller, &info) != 0 ? info.dli_fname : "", "libstdc++.so.6", "libc++.so.1"}) {
    void* library = *name != 0 ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) continue;
    void* found = dlsym(library, name_);
    dlclose(library);
    if (found != nullptr) return found;
  }
  std::abort();
}

void* NextSymbol::find() {
  if (is_missing_) return nullptr;
  void* found = nullptr;
#ifdef __x86_64__
  // Before glibc 2.36, dlsym gives these in their older and incompatible form.
  if (const std::string_view name(name_); name.starts_with("pthread_cond_") && !name.ends_with("clockwait")) {
    found = dlvsym(RTLD_NEXT, name_, "GLIBC_2.3.2");
  } else if (name.starts_with("posix_spawn")) {
    found = dlvsym(RTLD_NEXT, name_, "GLIBC_2.15");
  }
#endif
  if (found == nullptr) found = dlsym(RTLD_NEXT, name_);
  address_ = found;
  is_missing_ = found == nullptr;
  // A lookup that succeeds clears our error, which the program must not see.
  if (found == nullptr) static_cast<void>(dlsym(RTLD_NEXT, "malloc"));
  return found;
}

}  // namespace tarry::runtime
