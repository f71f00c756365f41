#pragma once

#include "schema/shape/shape.h"

namespace tronc {

// The system config's `addons`.
Shape AddonsShape();

}  // namespace tronc
