#include "schema/base/lasting.h"

#include <vector>

namespace tronc {
namespace {

// Null until cleanup is skipped. It is never freed, so a leak checker can reach all that it lists.
std::vector<const void*>*& LeftToExit() {
  static std::vector<const void*>* objects = nullptr;
  return objects;
}

}  // namespace

void SkipCleanup() { LeftToExit() = std::make_unique<std::vector<const void*>>().release(); }

bool LeaveToExit(const void* object) {
  if (LeftToExit() != nullptr) LeftToExit()->push_back(object);
  return LeftToExit() != nullptr;
}

}  // namespace tronc
