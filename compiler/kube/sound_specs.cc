#include "compiler/kube/sound_specs.h"

#include <array>
#include <cstring>

namespace tronc {
namespace {

// Equal for specs that differ only in what CheckOwnTexts reads, and in their commands.
class SpecKey {
 public:
  explicit SpecKey(const Node& spec) {
    for (const auto& [key, value] : spec.entries()) {
      if (key.text() == "topologySpreadConstraints") continue;
      Add(key);
      if (key.text() != "containers") Add(value);
      for (const Node& container : key.text() == "containers" ? value.items() : kAbsent.items())
        AddContainer(container);
    }
  }

  // Empty for a spec that is too large to be worth keeping.
  std::string text() const { return {bytes_.data(), size_ <= bytes_.size() ? size_ : 0}; }

 private:
  void Put(const void* data, size_t size) {
    if (size > 0 && size_ + size <= bytes_.size()) std::memcpy(&bytes_[size_], data, size);
    size_ += size;
  }

  void PutHead(const Node& node) {
    const auto head = static_cast<uint32_t>(node.size() << 8 | static_cast<size_t>(node.type()));
    Put(&head, sizeof head);
  }

  void Add(const Node& node) {
    PutHead(node);
    if (node.is_string()) return Put(node.text().data(), node.size());
    if (node.is_number() || node.is_bool()) {
      const double number = node.is_true() ? 1 : node.number();
      Put(&number, sizeof number);
    }
    for (const Node& item : node.items()) Add(item);
    for (const auto& [key, value] : node.entries()) {
      Add(key);
      Add(value);
    }
  }

  void AddContainer(const Node& container) {
    PutHead(container);
    for (const auto& [key, value] : container.entries()) {
      Add(key);
      if (key.text() != "env" && key.text() != "image" && key.text() != "args") Add(value);
    }
  }

  std::array<char, 4096> bytes_;  // NOLINT(*-member-init): only what Put has written is read.
  size_t size_ = 0;
};

}  // namespace

bool SoundSpecs::Contains(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return keys_.contains(key);
}

void SoundSpecs::Check(const Node& pod, Refusals& refusals) {
  constexpr size_t kMostKept = 4096;
  std::string key = pod["spec"].intact() ? SpecKey(pod["spec"]).text() : "";
  if (Contains(key)) return CheckOwnTexts(pod, refusals);
  const size_t known = refusals.findings().size();
  CheckPod(pod, /*is_template=*/false, refusals);
  if (key.empty() || refusals.any() || refusals.findings().size() > known) return;
  const std::lock_guard lock(mutex_);
  if (keys_.size() < kMostKept) keys_.insert(std::move(key));
}

}  // namespace tronc
