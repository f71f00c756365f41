#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "compiler/fit/matcher.h"
#include "compiler/fit/value_set.h"

namespace tronc {
namespace {

using Value = std::optional<string_view>;

// Rich enough to hold a witness for any set that the operands below can describe: each integer has
// a spelling that no operand excludes, and so does "some other word".
constexpr std::array<Value, 16> kUniverse = {std::nullopt, "",    "a",  "b",   "other", "0",
                                             "1",          "2",   "3",  "000", "001",   "002",
                                             "003",        "004", "01", "1.5"};

Requirement AnyRequirement(string_view key, Arena& arena) {
  const auto op = static_cast<Operator>(*rc::gen::resize(100, rc::gen::inRange(0, 6)));
  const bool compares = op == Operator::kGt || op == Operator::kLt;
  const bool lists = op == Operator::kIn || op == Operator::kNotIn;
  const int count = lists ? *rc::gen::resize(100, rc::gen::inRange(1, 4)) : compares ? 1 : 0;
  std::vector<Node> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) {
    values.push_back(
        arena.Text(*rc::gen::element<std::string>("", "a", "b", "0", "1", "2", "3", "01")));
  }
  return {key, op, arena.List(values)};
}

TEST(ValueSet, AgreesWithTestingEachValue) {
  EXPECT_TRUE(rc::check([] {
    Arena arena;
    ValueSet set;
    std::vector<Requirement> requirements;
    for (int i = *rc::gen::resize(100, rc::gen::inRange(1, 5)); i > 0; --i) {
      set = set.Intersect(ValueSet::Of(requirements.emplace_back(AnyRequirement("key", arena))));
    }
    bool any = false;
    for (const Value& value : kUniverse) {
      const bool passes =
          std::ranges::all_of(requirements, [&](const Requirement& r) { return r.Matches(value); });
      RC_ASSERT(set.Contains(value) == passes);
      any = any || passes;
    }
    RC_ASSERT(set.empty() == !any);
  }));
}

// Every pair of values for two labels, as real nodes.
ClusterSnapshot EveryNode(Arena& arena) {
  ClusterSnapshot snapshot{.given = true};
  const auto label = [](const Value& value) { return value ? Node(*value) : Node(); };
  for (const Value& x : kUniverse) {
    for (const Value& y : kUniverse) {
      snapshot.nodes.push_back(
          {.name = "node", .labels = arena.Map({{"x", label(x)}, {"y", label(y)}})});
    }
  }
  return snapshot;
}

TEST(Matcher, CallsAPodImpossibleOnItsOwnExactlyWhenNoNodeCouldFit) {
  Arena nodes;
  Findings findings;
  const SystemConfig system = ReadSystemConfig(Node::Map({}), /*found=*/false, nodes, findings);
  const ClusterSnapshot nothing;
  const ClusterSnapshot everything = EveryNode(nodes);
  const Matcher by_sets(system, nothing);
  const Matcher by_nodes(system, everything);
  EXPECT_TRUE(rc::check([&] {
    Arena arena;
    PodView pod{.alternatives = {{}}};
    std::vector<Need>& needs = pod.alternatives[0];
    for (int i = *rc::gen::resize(100, rc::gen::inRange(1, 5)); i > 0; --i) {
      needs.push_back({AnyRequirement(*rc::gen::arbitrary<bool>() ? "x" : "y", arena)});
    }
    const auto fits = [&](const ClusterNode& node) {
      return std::ranges::all_of(needs, [&](const Need& need) {
        const Node& value = node.labels[need.key.text()];
        return need.Matches(value.absent() ? Value() : value.text());
      });
    };
    const auto fitting = static_cast<size_t>(std::ranges::count_if(everything.nodes, fits));
    RC_ASSERT(by_nodes.Match(pod)->node_count == fitting);
    RC_ASSERT((by_sets.Match(pod)->verdict == Verdict::kImpossible) == (fitting == 0));
  }));
}

}  // namespace
}  // namespace tronc
