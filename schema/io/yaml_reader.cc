#include "schema/io/yaml_reader.h"

#include <yaml.h>

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "schema/base/suggest.h"
#include "schema/io/syntax_hints.h"
#include "schema/io/yaml_syntax.h"

namespace tronc {
namespace {

string_view View(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : string_view();
}

// libyaml's stream of events, with positions as byte offsets.
class YamlEvents {
 public:
  explicit YamlEvents(const SourceFile& file)
      : file_(file), ascii_(!AnyByte(file.text(), [](Bytes bytes) { return bytes < 0; })) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(file.text().data()),
                                 file.text().size());
  }
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  // Null after a syntax error.
  const yaml_event_t* Next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0 ? &event_ : nullptr;
  }

  Origin origin() {
    const uint32_t start = Offset(event_.start_mark);
    return {&file_, start, Offset(event_.end_mark) - start};
  }

  void ReportError(Findings& findings) {
    const string_view problem = absl::NullSafeStringView(parser_.problem);
    const string_view context = absl::NullSafeStringView(parser_.context);
    const uint32_t offset = parser_.error == YAML_READER_ERROR
                                ? static_cast<uint32_t>(parser_.problem_offset)
                                : Offset(parser_.problem_mark);
    const Origin start =
        context.empty() ? Origin{} : Origin{&file_, Offset(parser_.context_mark), 1};
    ReportYamlError(problem, {&file_, offset, 1}, context, start, findings);
  }

 private:
  // libyaml counts characters. Marks come nearly in order, so a cursor converts them cheaply.
  uint32_t Offset(const yaml_mark_t& mark) {
    const string_view text = file_.text();
    if (ascii_) return static_cast<uint32_t>(std::min(mark.index, text.size()));
    const auto inside = [&] { return byte_ < text.size() && (text[byte_] & 0xC0) == 0x80; };
    for (; character_ < mark.index && byte_ < text.size(); ++character_) {
      for (++byte_; inside();) ++byte_;
    }
    for (; character_ > mark.index; --character_) {
      for (--byte_; inside();) --byte_;
    }
    return byte_;
  }

  const SourceFile& file_;
  const bool ascii_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  size_t character_ = 0;
  uint32_t byte_ = 0;
};

// The value of a scalar with one of the standard `!!` tags, or an absent Node if it has none.
Node ResolveTagged(string_view tag, string_view text, Dialect dialect) {
  if (!absl::ConsumePrefix(&tag, "tag:yaml.org,2002:")) return {};
  if (tag == "str" || (tag == "timestamp" && dialect == Dialect::kKubectl)) return text;
  if (tag == "null") return Node::Null();
  const Node plain = ResolvePlain(text, dialect);
  if (tag == "float") {
    double value = plain.number();
    return plain.is_number() || absl::SimpleAtod(text, &value) ? Node(value) : Node();
  }
  const bool agrees = (tag == "int" && plain.is_int()) || (tag == "bool" && plain.is_bool()) ||
                      (tag == "timestamp" && plain.type() == Node::Type::kTimestamp);
  return agrees ? plain : Node();
}

class YamlReader {
 public:
  YamlReader(const SourceFile& file, const ReadOptions& options, Arena& arena, Findings& findings)
      : events_(file),
        builder_(options, arena, findings),
        dialect_(options.dialect),
        arena_(arena),
        findings_(findings) {}

  bool Read(std::vector<Node>& documents) {
    while (const yaml_event_t* event = events_.Next()) {
      if (event->type == YAML_STREAM_END_EVENT) return true;
      if (event->type == YAML_DOCUMENT_END_EVENT) {
        documents.push_back(builder_.TakeRoot());
        anchors_.clear();
      } else if (!Handle(*event, events_.origin())) {
        return false;
      }
    }
    events_.ReportError(findings_);
    return false;
  }

 private:
  struct Anchor {
    Origin origin;
    TreeBuilder::Value value;  // Absent until the anchored value ends.
  };

  bool Handle(const yaml_event_t& event, Origin origin) {
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return Scalar(event, origin);
      case YAML_ALIAS_EVENT:
        return Alias(View(event.data.alias.anchor), origin);
      case YAML_SEQUENCE_START_EVENT:
        return Open(Node::Type::kList, View(event.data.sequence_start.anchor),
                    View(event.data.sequence_start.tag), origin);
      case YAML_MAPPING_START_EVENT:
        return Open(Node::Type::kMap, View(event.data.mapping_start.anchor),
                    View(event.data.mapping_start.tag), origin);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close(origin);
      default:
        return true;
    }
  }

  bool Scalar(const yaml_event_t& event, Origin origin) {
    if (builder_.skipping()) return true;
    const auto& scalar = event.data.scalar;
    const string_view text = TextOf(event, origin);
    const string_view tag = View(scalar.tag);
    const bool plain = scalar.plain_implicit != 0;
    if (plain && !CheckIndentation(origin, findings_)) return false;
    if (plain && IsKeyOnly(text) && !builder_.ExpectsKey()) {
      findings_
          .Report(Rule::kSyntax, origin, "an unquoted ", text,
                  " has a special meaning in YAML, so it cannot be a value")
          .Help("put it in quotes: \"", text, "\"");
      return false;
    }
    if (plain && text == "<<") return builder_.AddMergeKey(origin);
    const Node value = plain ? ResolvePlain(text, dialect_)
                       : tag.empty() || tag == "tag:yaml.org,2002:binary"
                           ? Node(text)
                           : ResolveTagged(tag, text, dialect_);
    // kubectl reads the value as if a tag that it does not know were not there.
    if (value.absent() && dialect_ == Dialect::kKubectl && absl::StartsWith(tag, "!"))
      return builder_.Add(Node(text, origin));
    if (value.absent()) return BadTag(tag, origin);
    if (value.type() == Node::Type::kTimestamp && !IsOnCalendar(text)) return BadDate(text, origin);
    if (!builder_.Add(value.At(origin))) return false;
    return scalar.anchor == nullptr || Define(View(scalar.anchor), {origin, builder_.last()});
  }

  bool BadDate(string_view text, Origin origin) {
    findings_
        .Report(Rule::kSyntax, origin, "YAML reads ", text, " as a date, and there is no such date")
        .Help("correct it, or put it in quotes: \"", text, "\"");
    return false;
  }

  // YAML 1.1's value key and merge key, of which PyYAML can make no value.
  bool IsKeyOnly(string_view text) const {
    return dialect_ == Dialect::kPaasta && (text == "=" || text == "<<");
  }

  // Most scalars stand in the file exactly as they read, and need no copy. On one line, quotes, an
  // anchor or a tag would all make what is written longer.
  string_view TextOf(const yaml_event_t& event, Origin origin) {
    const auto& scalar = event.data.scalar;
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.length == origin.length &&
        event.start_mark.line == event.end_mark.line) {
      return {origin.file->text().data() + origin.offset, origin.length};
    }
    return arena_.Text(string_view(reinterpret_cast<const char*>(scalar.value), scalar.length))
        .text();
  }

  bool Open(Node::Type type, string_view anchor, string_view tag, Origin origin) {
    const string_view standard =
        type == Node::Type::kMap ? YAML_DEFAULT_MAPPING_TAG : YAML_DEFAULT_SEQUENCE_TAG;
    // No key takes these, but a template that nothing uses may hold them.
    const bool other = type == Node::Type::kMap
                           ? tag == "tag:yaml.org,2002:set"
                           : tag == "tag:yaml.org,2002:omap" || tag == "tag:yaml.org,2002:pairs";
    const bool ignored =
        tag == "!" || (dialect_ == Dialect::kKubectl && absl::StartsWith(tag, "!"));
    if (!tag.empty() && !ignored && tag != standard && !other) return BadTag(tag, origin);
    open_anchors_.push_back(anchor.empty() ? anchor : arena_.Text(anchor).text());
    return (anchor.empty() || Define(anchor, {origin, {}})) && builder_.Open(type, origin);
  }

  bool Close(Origin origin) {
    if (!builder_.Close(origin.length > 0 ? origin.offset + origin.length : 0)) return false;
    if (!open_anchors_.back().empty()) anchors_[open_anchors_.back()].value = builder_.last();
    open_anchors_.pop_back();
    return true;
  }

  bool Define(string_view name, const Anchor& anchor) {
    const auto [slot, fresh] = anchors_.try_emplace(name, anchor);
    if (fresh) return true;
    if (dialect_ == Dialect::kKubectl) {
      slot->second = anchor;
      return true;
    }
    findings_.Report(Rule::kSyntax, anchor.origin, "the anchor &", name, " is defined twice")
        .Related(slot->second.origin, "first defined here")
        .Help("give each anchor its own name");
    return false;
  }

  bool Alias(string_view name, Origin origin) {
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      findings_.Report(Rule::kSyntax, origin, "no anchor &", name, " is defined above this alias")
          .Suggest(DidYouMean(name, anchors_, [](const auto& known) { return known.first; }),
                   "define the anchor first, or quote a string that starts with *");
      return false;
    }
    if (anchor->second.value.node.absent()) {
      findings_.Report(Rule::kSyntax, origin, "the alias *", name, " is inside its own anchor")
          .Related(anchor->second.origin, "the anchor starts here")
          .Help("a value cannot contain itself; move the alias out of the anchored value");
      return false;
    }
    return builder_.Add(anchor->second.value, origin);
  }

  bool BadTag(string_view tag, Origin origin) {
    findings_.Report(Rule::kSyntax, origin, "the tag ", Quote(tag), " does not apply to this value")
        .Help("remove the tag, or quote a string that starts with !");
    return false;
  }

  YamlEvents events_;
  TreeBuilder builder_;
  Dialect dialect_;
  Arena& arena_;
  Findings& findings_;
  absl::flat_hash_map<std::string, Anchor> anchors_;
  std::vector<string_view> open_anchors_;
};

class SyntaxReader {
 public:
  std::deque<YamlSyntax> Read(const SourceFile& file) && {
    YamlEvents events(file);
    while (const yaml_event_t* event = events.Next()) {
      if (event->type == YAML_STREAM_END_EVENT) return std::move(values_);
      Handle(*event, events.origin());
    }
    return {};
  }

 private:
  using Kind = YamlSyntax::Kind;
  using Style = YamlSyntax::Style;

  void Handle(const yaml_event_t& event, Origin origin) {
    const auto& data = event.data;
    if (event.type == YAML_SCALAR_EVENT) {
      YamlSyntax& scalar = Add(Kind::kScalar, data.scalar.anchor, origin);
      scalar.text.assign(reinterpret_cast<const char*>(data.scalar.value), data.scalar.length);
      scalar.ends_in_block_scalar = data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                                    data.scalar.style == YAML_FOLDED_SCALAR_STYLE;
      if (data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        scalar.style = scalar.ends_in_block_scalar ? Style::kBlock : Style::kQuoted;
    } else if (event.type == YAML_ALIAS_EVENT) {
      Add(Kind::kAlias, nullptr, origin).target = anchors_[View(data.alias.anchor)];
    } else if (event.type == YAML_SEQUENCE_START_EVENT) {
      Open(Add(Kind::kList, data.sequence_start.anchor, origin),
           data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
    } else if (event.type == YAML_MAPPING_START_EVENT) {
      Open(Add(Kind::kMap, data.mapping_start.anchor, origin),
           data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
    } else if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT) {
      Close(origin);
    }
  }

  YamlSyntax& Add(Kind kind, const yaml_char_t* anchor, Origin origin) {
    YamlSyntax& value = values_.emplace_back(
        YamlSyntax{.kind = kind, .begin = origin.offset, .end = origin.offset + origin.length});
    value.anchor = std::string(View(anchor));
    if (anchor != nullptr) anchors_[value.anchor] = &value;
    if (open_.empty()) return value;
    value.parent = open_.back();
    open_.back()->children.push_back(&value);
    return value;
  }

  void Open(YamlSyntax& container, bool flow) {
    container.style = flow ? Style::kFlow : Style::kBlock;
    open_.push_back(&container);
  }

  // libyaml ends a block where the next token starts, which is past any comments.
  void Close(Origin origin) {
    YamlSyntax& container = *open_.back();
    open_.pop_back();
    container.end = origin.offset + origin.length;
    if (container.style == Style::kFlow || container.children.empty()) return;
    container.end = container.children.back()->end;
    container.ends_in_block_scalar = container.children.back()->ends_in_block_scalar;
  }

  std::deque<YamlSyntax> values_;
  std::vector<YamlSyntax*> open_;
  absl::flat_hash_map<std::string, const YamlSyntax*> anchors_;
};

}  // namespace

std::deque<YamlSyntax> ReadYamlSyntax(const SourceFile& file) { return SyntaxReader().Read(file); }

Node ReadYaml(const SourceFile& file, const ReadOptions& options, Arena& arena,
              Findings& findings) {
  std::vector<Node> documents;
  if (!YamlReader(file, options, arena, findings).Read(documents)) return Node::Invalid({&file});
  return arena.List(documents).At({&file});
}

std::vector<Origin> FindYamlComments(const SourceFile& file) {
  const string_view text = file.text();
  std::vector<Origin> comments;
  const auto scan = [&](size_t from, size_t to) {
    const string_view head = text.substr(0, to);
    for (size_t at = head.find('#', from); at < to; at = head.find('#', from)) {
      from = std::min(text.find_first_of("\r\n", at), text.size());
      comments.push_back({&file, static_cast<uint32_t>(at), static_cast<uint32_t>(from - at)});
    }
  };
  // Outside scalars, a # can only start a comment.
  size_t scanned = 0;
  YamlEvents events(file);
  for (const yaml_event_t* event = events.Next(); event != nullptr; event = events.Next()) {
    const Origin origin = events.origin();
    if (event->type == YAML_STREAM_END_EVENT) {
      scan(scanned, text.size());
      break;
    }
    if (event->type != YAML_SCALAR_EVENT) continue;
    // The line that opens a block scalar can still end in a comment.
    const bool block = event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                       event->data.scalar.style == YAML_FOLDED_SCALAR_STYLE;
    scan(scanned,
         block ? std::min(text.find_first_of("\r\n", origin.offset), text.size()) : origin.offset);
    scanned = origin.offset + origin.length;
  }
  return comments;
}

}  // namespace tronc
