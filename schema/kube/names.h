// The forms of name that the API server accepts.
#pragma once

#include <string>

#include "schema/shape/shape.h"

namespace tronc {

inline constexpr string_view kQueueLabel = "kueue.x-k8s.io/queue-name";
inline constexpr string_view kArchLabel = "kubernetes.io/arch";
inline constexpr string_view kOsLabel = "kubernetes.io/os";
inline constexpr string_view kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr string_view kInstanceTypeLabel = "node.kubernetes.io/instance-type";

extern const Pattern kDnsLabel;       // Containers, volumes, namespaces.
extern const Pattern kDnsSubdomain;   // Most objects.
extern const Pattern kLabelKey;       // Also taint keys and resource names.
extern const Pattern kLabelValue;     // Also taint values.
extern const Pattern kAnnotationKey;  // A label key in any case.

// The nearest DNS label to the text: lower case, hyphens for anything else, and at most `limit`
// characters. Text that had to change gains a hash, so that different texts give different names.
std::string ToDnsLabel(string_view text, size_t limit = 63);

}  // namespace tronc
