#include "schema/io/tree_builder.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "schema/base/text.h"
#include "schema/io/syntax_hints.h"

namespace tronc {
namespace {

// Up to this many keys, comparing each pair is quicker than hashing.
constexpr size_t kSmallMap = 16;

// A merge key stands among the children as an invalid Node, which no file can otherwise produce.
bool IsMergeKey(const Node& key) { return key.invalid(); }

bool SameKey(const Node& left, const Node& right) {
  if (left.is_string() && right.is_string()) return SameText(left.text(), right.text());
  return left == right;
}

}  // namespace

bool TreeBuilder::ExpectsKey() const {
  return !open_.empty() && open_.back().type == Node::Type::kMap &&
         (children_.size() - open_.back().first_child) % 2 == 0;
}

bool TreeBuilder::TooDeep(Origin where) {
  findings_
      .Report(Rule::kInputLimit, where, "values are nested more than ", options_.limits.depth,
              " deep")
      .Help("flatten the structure");
  return false;
}

bool TreeBuilder::Push(const Value& value, Origin where) {
  if (weight_ > options_.limits.values) {
    findings_
        .Report(Rule::kInputLimit, where, "the file holds more than ", options_.limits.values,
                " values once its aliases are expanded")
        .Help("split the file, or nest fewer aliases");
    return false;
  }
  if (open_.size() + value.depth > options_.limits.depth) return TooDeep(where);
  if (value.depth > 0 && ExpectsKey()) {
    findings_.Report(Rule::kSyntax, where, "a key cannot be ", DescribeType(value.node.type()))
        .Help(BracketedKeyHint(where));
    return false;
  }
  if (!open_.empty()) open_.back().depth = std::max(open_.back().depth, value.depth);
  children_.push_back(value.node);
  last_ = value;
  return true;
}

bool TreeBuilder::Add(const Node& scalar) {
  return Add({scalar, 1 + scalar.size() / kBytesPerValue}, scalar.origin());
}

bool TreeBuilder::Add(const Value& value, Origin where) {
  if (skipping()) return true;
  weight_ += value.weight;
  return Push(value, where);
}

bool TreeBuilder::AddMergeKey(Origin origin) {
  if (skipping() || !ExpectsKey()) return Add(Node("<<", origin));
  open_.back().merges = true;
  return Add(Node::Invalid(origin));
}

bool TreeBuilder::Open(Node::Type type, Origin origin) {
  if (open_.size() + skip_depth_ >= options_.limits.depth) return TooDeep(origin);
  if (skipping()) {
    ++skip_depth_;
    return true;
  }
  if (!open_.empty() && open_.back().type == Node::Type::kMap && !ExpectsKey() &&
      std::ranges::count(options_.skipped_keys, children_.back().text()) > 0) {
    skip_depth_ = 1;
  }
  open_.push_back({type, origin, children_.size(), weight_++});
  return true;
}

bool TreeBuilder::Close(uint32_t end) {
  if (skipping() && --skip_depth_ > 0) return true;
  Container container = open_.back();
  open_.pop_back();
  const auto children = std::span(children_).subspan(container.first_child);
  if (end == 0 && !children.empty()) {
    end = children.back().origin().offset + children.back().origin().length;
  }
  if (end > container.origin.offset) container.origin.length = end - container.origin.offset;

  const bool is_map = container.type == Node::Type::kMap;
  if (is_map && !BuildEntries(container)) return false;
  const Node node = is_map ? arena_.Map(entries_) : arena_.List(children);
  children_.resize(container.first_child);
  return Push({node.At(container.origin), weight_ - container.weight_before, container.depth + 1},
              container.origin);
}

// The last source comes first, so that an earlier one overrides it.
bool TreeBuilder::AddMerged(const Node& sources) {
  const std::span<const Node> maps = sources.is_list() ? sources.items() : std::span(&sources, 1);
  for (auto map = maps.rbegin(); map != maps.rend(); ++map) {
    if (!map->is_map()) return false;
    entries_.insert(entries_.end(), map->entries().begin(), map->entries().end());
  }
  return true;
}

bool TreeBuilder::BuildEntries(const Container& map) {
  entries_.clear();
  for (size_t i = map.first_child; map.merges && i < children_.size(); i += 2) {
    if (IsMergeKey(children_[i]) && !AddMerged(children_[i + 1])) {
      findings_
          .Report(Rule::kSyntax, children_[i].origin(), "<< needs a mapping or a list of mappings")
          .Help("merge a template as `<<: *name`");
      return false;
    }
  }
  const size_t first_own = entries_.size();
  for (size_t i = map.first_child; i < children_.size(); i += 2) {
    if (!IsMergeKey(children_[i])) entries_.push_back({children_[i], children_[i + 1]});
  }
  SettleRepeatedKeys(first_own);
  return true;
}

// A repeated key keeps its first position and takes its last value.
void TreeBuilder::SettleRepeatedKeys(size_t first_own) {
  const bool small = entries_.size() <= kSmallMap;
  absl::flat_hash_map<Node, size_t, NodeHash> slots;
  // Merged keys were all written elsewhere, and overriding one of them is the point of merging.
  std::vector<bool> own(first_own > 0 ? entries_.size() : 0);
  size_t kept = 0;
  size_t repeats = 0;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const Entry entry = entries_[i];
    size_t slot = small ? 0 : slots.try_emplace(entry.key, kept).first->second;
    while (small && slot < kept && !SameKey(entries_[slot].key, entry.key)) ++slot;
    if (slot == kept) {
      ++kept;
    } else if ((own.empty() || own[slot]) && ++repeats <= kMaxFaultsPerValue) {
      findings_
          .Report(Rule::kDuplicateKey, entry.key.origin(), "the key ", Quote(PythonText(entry.key)),
                  " is repeated")
          // Such as a whole job. A plain value is only overridden.
          .Loses(options_.dialect == Dialect::kPaasta && entries_[slot].value.is_map())
          .Label("this value is used")
          .Related(entries_[slot].key.origin(), "this earlier value is lost")
          .Help("remove or rename one of the two");
    }
    entries_[slot] = entry;
    if (!own.empty()) own[slot] = i >= first_own;
  }
  entries_.resize(kept);
}

Node TreeBuilder::TakeRoot() {
  children_.clear();
  return last_.node;
}

}  // namespace tronc
