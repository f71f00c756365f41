#include "schema/tron/command.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/documents.h"

namespace tronc {
namespace {

TEST(ActionCommand, RendersDates) {
  const absl::Time time = absl::FromUnixSeconds(1772357400);  // 2026-03-01T09:30Z
  for (const auto& [text, value] :
       std::map<std::string, std::string>{{"{shortdate}", "2026-03-01"},
                                          {"{day-1}", "28"},
                                          {"{ym - 3}", "2025-12"},
                                          {"{year+1}", "2027"},
                                          {"{ymdh-10}", "2026-02-28T23"},
                                          {"{ymdhm+30}", "2026-03-01T10:00"},
                                          {"{unixtime+1}", "1772357401"},
                                          {"{daynumber}", "739676"}}) {
    Documents docs;
    const CommandParts parts =
        ParseCommand(text, docs.Yaml("{}"), docs.findings).value_or(CommandParts{});
    ASSERT_EQ(parts.size(), 1) << text;
    EXPECT_EQ(RenderDate(parts[0], time, absl::UTCTimeZone()), value) << text;
  }
}

TEST(ActionCommand, TakesOnlyKnownVariablesAndDoubledBraces) {
  for (const auto& [text, valid] : std::map<std::string, bool>{{"${{HOME}} 5%", true},
                                                               {"{runid} {site}", true},
                                                               {"{last_success#shortdate}", true},
                                                               {"${HOME}", false},
                                                               {"{", false},
                                                               {"}", false},
                                                               {"{}", false},
                                                               {"{0}", false},
                                                               {"{ name }", false},
                                                               {"{runid-1}", false},
                                                               {"{namespace}", false}}) {
    Documents docs;
    EXPECT_EQ(ParseCommand(text, docs.Yaml("site: west"), docs.findings).has_value(), valid)
        << text;
    EXPECT_EQ(docs.Reported().empty(), valid) << text;
  }
}

}  // namespace
}  // namespace tronc
