// Volumes as both actions and the system config write them.
#pragma once

#include "schema/shape/shape.h"

namespace tronc {

inline Shape HostVolumeShape() {
  using namespace shapes;
  return Object({
                    Required("containerPath", String(), "Where it is mounted."),
                    Required("hostPath", String(), "What is mounted."),
                    Required("mode", OneOf({"RO", "RW"}).RefusedByTron(), "Read-only or writable."),
                })
      .Open();
}

inline Shape TokenVolumeShape() {
  using namespace shapes;
  return Object({
                    Required("container_path", String(), "The directory that gets `token`."),
                    Required("audience", String(), "Whom the token is for."),
                    {"expiration_seconds", Int().AtLeast(600).RefusedByTron(), "Its lifetime.",
                     "1800"},
                })
      .RefusedByTron();
}

}  // namespace tronc
