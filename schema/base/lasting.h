// To free a fleet piece by piece takes a twentieth of a run, and a program that ends need not.
#pragma once

#include <memory>
#include <utility>

namespace tronc {

// From now on, no Lasting is destroyed. For a program that has one run left. The library never
// calls it.
void SkipCleanup();

// Returns false unless cleanup is skipped. Then only one thread may call it.
bool LeaveToExit(const void* object);

struct FreeUnlessExiting {
  template <typename T>
  void operator()(T* object) const {
    if (!LeaveToExit(object)) std::default_delete<T>()(object);
  }
};

// Owns a value whose destructor does nothing but free memory.
template <typename T>
using Lasting = std::unique_ptr<T, FreeUnlessExiting>;

template <typename T, typename... Arguments>
Lasting<T> MakeLasting(Arguments&&... arguments) {
  return Lasting<T>(std::make_unique<T>(std::forward<Arguments>(arguments)...).release());
}

}  // namespace tronc
