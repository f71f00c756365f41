// What a row of the job and action tables says about its key, besides its shape and default.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace tronc {

enum class Executor : uint8_t { kKubernetes, kSsh, kSpark };

class Executors {
 public:
  constexpr Executors(std::initializer_list<Executor> executors) {
    for (const Executor executor : executors) bits_ |= Bit(executor);
  }
  constexpr bool Has(Executor executor) const { return (bits_ & Bit(executor)) != 0; }

 private:
  static constexpr unsigned Bit(Executor executor) { return 1U << static_cast<unsigned>(executor); }

  unsigned bits_ = 0;
};

// The settings that some target has no way to express.
enum class Feature : uint8_t {
  kDevices,
  kTolerations,
  kPreferences,
  kRuntimeClass,
  kSharedMemory,
  kPodPatch,
  kImage,
  kEnvReference,
  kSsh,
  kLastSuccess,
  kRetryDelay,
  kTriggers,
  kAlerts,
  kAllNodes,
  kQueueing,
  kDefaultQueueing,
  kNoQueueing,
  kRunLimit,
  kJitter,
  kOddDeadline,
  kIgnoredDeadline,
  kJobPatch,
  kCronJobPatch,
  kContainerName,
};

// How PaaSTA and Tron treat a key that tronc obeys.
enum class Caveat : uint8_t { kNone, kTronIgnores, kPaastaRefuses };

// Where `diff` looks to see whether a key's meaning has changed.
enum class Shown : uint8_t {
  kAsItIs,
  kInPod,      // Its many spellings have become one there.
  kInActions,  // Of a job's key.
};

struct KeyTraits {
  // Those for which the key has an effect.
  Executors executors = {Executor::kKubernetes, Executor::kSsh, Executor::kSpark};
  // What a target must be able to express if the key is written, and is neither false nor empty.
  std::optional<Feature> feature;
  std::optional<Feature> feature_if_false;
  Caveat caveat = Caveat::kNone;
  // For other executors its value reaches neither Tron nor a pod, so nothing can refuse it.
  bool unchecked_elsewhere = false;
  Shown shown = Shown::kAsItIs;
  bool places = false;     // It bears on the choice of a node, so a fault in it hides the verdict.
  bool inherited = false;  // An action that lacks it has its job's.

  constexpr KeyTraits In(Shown where) const {
    KeyTraits traits = *this;
    traits.shown = where;
    return traits;
  }

  constexpr KeyTraits Placing() const {
    KeyTraits traits = *this;
    traits.places = true;
    return traits;
  }

  constexpr KeyTraits Inherited() const {
    KeyTraits traits = *this;
    traits.inherited = true;
    return traits;
  }
};

constexpr KeyTraits Needs(Feature feature, std::optional<Feature> if_false = std::nullopt) {
  return {.feature = feature, .feature_if_false = if_false};
}

}  // namespace tronc
