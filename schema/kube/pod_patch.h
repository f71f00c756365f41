#pragma once

#include "schema/shape/shape.h"

namespace tronc {

// The key `pod`. It names the common fields, for editors. The API server's rules judge the rest,
// once the patch has been merged.
Shape PodPatchShape();
// What is merged into a Job or a CronJob, less its pod.
Shape ObjectPatchShape();

inline constexpr string_view kPodPatchDescription =
    "Any part of a Pod, merged into the compiled one. See [patching the pod](pod-patches.md).";

}  // namespace tronc
