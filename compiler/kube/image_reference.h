#pragma once

#include "schema/shape/shape.h"

namespace tronc {

extern const Pattern kImageReference;

}  // namespace tronc
