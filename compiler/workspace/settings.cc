#include "compiler/workspace/settings.h"

#include <algorithm>
#include <array>
#include <boost/property_tree/ini_parser.hpp>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "schema/base/suggest.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

using boost::property_tree::ptree;

constexpr std::array<string_view, 3> kSections = {"defaults", "set", "rules"};
constexpr auto kDefaults =
    std::to_array<string_view>({"cluster", "system-config", "nodes", "state", "jobs", "strict",
                                "baseline", "spark-config", "namespace", "images", "emit"});

// A comment starts at a ; or # that follows a space or a section's name, outside a JSON string.
string_view WithoutIniComment(string_view line) {
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool after_gap = i == 0 || absl::ascii_isspace(line[i - 1]) || line[i - 1] == ']';
    if (!quoted && after_gap && (line[i] == ';' || line[i] == '#')) return line.substr(0, i);
    if (line[i] == '"') quoted = !quoted;
    if (quoted && line[i] == '\\') ++i;
  }
  return line;
}

// Paths are set apart by spaces, so one that has a space stands in double quotes.
std::vector<string_view> SplitPaths(string_view value) {
  std::vector<string_view> paths;
  bool quoted = false;
  for (const string_view part : absl::StrSplit(value, '"')) {
    if (std::exchange(quoted, !quoted)) {
      paths.push_back(part);
      continue;
    }
    for (const string_view path : absl::StrSplit(part, ' ', absl::SkipEmpty()))
      paths.push_back(path);
  }
  return paths;
}

string_view WithoutQuotes(string_view value) {
  const bool quoted =
      value.size() > 1 && value.front() == '"' && value.find('"', 1) == value.size() - 1;
  return quoted ? value.substr(1, value.size() - 2) : value;
}

class SettingsReader {
 public:
  SettingsReader(const SourceFile& file, const FileSystem& files, const std::string& soa_dir,
                 Findings& findings)
      : file_(file), files_(files), soa_dir_(soa_dir), findings_(findings) {}

  Settings Read() && {
    ptree tree;
    try {
      std::istringstream text(PlainLines());
      boost::property_tree::read_ini(text, tree);
    } catch (const boost::property_tree::ini_parser_error& error) {
      findings_
          .Report(Rule::kSyntax, LineOrigin(static_cast<int>(error.line())), kSettingsFile, ": ",
                  error.message())
          .Help("write [section] lines, and each key = value once");
      return {};
    }
    for (const auto& [name, section] : tree) ReadSection(name, section);
    return std::move(settings_);
  }

 private:
  Origin LineOrigin(int number) const {
    const string_view line = absl::StripAsciiWhitespace(WithoutIniComment(file_.Line(number)));
    if (line.empty()) return {&file_};
    return {&file_, static_cast<uint32_t>(line.data() - file_.text().data()),
            static_cast<uint32_t>(line.size())};
  }

  // The parser knows neither trailing comments nor CR line ends, and drops what follows a ].
  std::string PlainLines() {
    std::string text;
    for (int number = 1; number <= file_.line_count(); ++number) {
      const Origin origin = LineOrigin(number);
      const string_view line = origin.written();
      if (absl::StartsWith(line, "[") && line.find(']') < line.size() - 1) {
        findings_.Report(Rule::kSyntax, origin, kSettingsFile, ": text follows a section's name")
            .Help("move it to a line of its own");
      }
      absl::StrAppend(&text, line, "\n");
    }
    return text;
  }

  // The parser keeps no positions but does keep the order, so each name is on a later line.
  Origin Locate(string_view name) {
    while (line_ < file_.line_count()) {
      string_view line = LineOrigin(++line_).written();
      absl::ConsumePrefix(&line, "[");
      if (absl::StripAsciiWhitespace(line.substr(0, line.find_first_of("=]"))) == name) break;
    }
    return LineOrigin(line_);
  }

  void ReadSection(const std::string& name, const ptree& section) {
    const Origin origin = Locate(name);
    if (section.empty() || std::ranges::count(kSections, name) == 0) {
      findings_
          .Report(Rule::kUnknownKey, origin, section.empty() ? "the key " : "unknown section ",
                  Quote(name), section.empty() ? " is not under a section" : "")
          .Suggest(DidYouMean(name, kSections), "the sections are [defaults], [set] and [rules]");
      return;
    }
    for (const auto& [key, value] : section) {
      origin_ = Locate(key);
      if (name == "set") settings_.overrides.push_back(absl::StrCat(key, "=", value.data()));
      if (name == "rules") ReadSeverity(key, value.data());
      if (name == "defaults") ReadDefault(key, value.data());
    }
  }

  void Expect(bool good, string_view key, string_view expected) {
    if (!good) findings_.Report(Rule::kInvalidValue, origin_, key, " must be ", expected);
  }

  void ReadSeverity(string_view id, string_view level) {
    const RuleInfo* rule = FindRule(id);
    if (rule == nullptr) {
      findings_.Report(Rule::kUnknownKey, origin_, "unknown rule ", Quote(id))
          .Help(SuggestRule(id));
    } else if (level == "off") {
      settings_.severities[rule->rule] = std::nullopt;
    } else if (level == "note") {
      settings_.severities[rule->rule] = Severity::kNote;
    } else if (level == "warning" || level == "error") {
      settings_.severities[rule->rule] = level == "error" ? Severity::kError : Severity::kWarning;
    } else {
      Expect(false, id, "error, warning, note or off");
    }
  }

  // From the real file, which may be behind a link. The spelling by way of the tree is shorter, so
  // it is kept where it leads to the same place.
  std::string Path(string_view path) const {
    if (path.empty()) return "";
    const std::string directory = NormalPath(files_.Identity(file_.path()) + "/..");
    const std::string real = files_.Identity(JoinPath(directory, path));
    const std::string plain = NormalPath(JoinPath(soa_dir_, path));
    return files_.Identity(plain) == real ? plain : real;
  }

  void ReadDefault(string_view key, string_view written) {
    const std::string value(WithoutQuotes(written));
    if (key == "cluster") {
      settings_.cluster = value;
    } else if (key == "emit") {
      settings_.emit = value;
      settings_.emit_origin = origin_;
    } else if (key == "namespace") {
      Expect(kDnsLabel.matches(value), key, kDnsLabel.expected);
      if (kDnsLabel.matches(value)) settings_.kube_namespace = value;
    } else if (key == "system-config") {
      settings_.system_config = Path(value);
    } else if (key == "spark-config") {
      settings_.spark_config = Path(value);
    } else if (key == "images") {
      settings_.images = Path(value);
    } else if (key == "baseline") {
      settings_.baseline = Path(value);
    } else if (key == "nodes" || key == "state") {
      for (const string_view path : SplitPaths(written)) settings_.node_files.push_back(Path(path));
    } else if (key == "jobs") {
      Expect(absl::SimpleAtoi(value, &settings_.threads) && settings_.threads > 0, key,
             "1 or more");
    } else if (key == "strict") {
      Expect(absl::SimpleAtob(value, &settings_.strict), key, "true or false");
    } else {
      findings_.Report(Rule::kUnknownKey, origin_, "unknown key ", Quote(key))
          .Suggest(DidYouMean(key, kDefaults),
                   "use " + JoinWords({kDefaults.begin(), kDefaults.end()}, "or"));
    }
  }

  const SourceFile& file_;
  const FileSystem& files_;
  const std::string& soa_dir_;
  Findings& findings_;
  Settings settings_;
  int line_ = 0;
  Origin origin_;
};

}  // namespace

Settings ReadSettings(const Reader& reader, const std::string& soa_dir, Findings& findings) {
  const Node text = reader.ReadText(JoinPath(soa_dir, kSettingsFile));
  if (!text.has_value()) return {};
  return SettingsReader(*text.origin().file, reader.files(), soa_dir, findings).Read();
}

}  // namespace tronc
