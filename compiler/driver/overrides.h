// `--with KEY=VALUE`: the last layer of each selected action.
#pragma once

#include <map>
#include <string>

#include "schema/base/arena.h"

namespace tronc {

class Overrides {
 public:
  // A key may go down into a mapping, as `env.MODE` does. The action's own checks judge the result.
  explicit Overrides(const std::map<std::string, std::string>& given);

  // As an action would have them. Absent if there are none. Each value has a source file of its
  // own.
  const Node& keys() const { return keys_; }

 private:
  Sources sources_;
  Arena arena_;
  Node keys_;
};

}  // namespace tronc
