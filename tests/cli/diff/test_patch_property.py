"""On generated trees, a move's patch gives the ready actions their pool, and changes nothing else.

PyYAML, which PaaSTA reads the files with, is the judge.
"""

import json
import random
import re

import pytest
import yaml

POOL = {"arch": "amd64", "instance_types": ["m6i.4xlarge"]}
SYSTEM = {"node_pools": {name: POOL for name in ("default", "batch", "stable", "next", "later")}}
MOVES = {"batch": "next", "default": "later"}
SERVICES = 40


class Writer:
    """Makes one tron file. A mapping is (anchor, [(key, value)]), and any other value is its text."""

    def __init__(self, chance):
        self.chance = chance
        self.anchors = {"pool": [], "action": [], "actions": [], "job": []}
        self.count = 0

    def maybe(self, odds):
        return self.chance.random() < odds

    def alias(self, kind, odds):
        return "*" + self.chance.choice(self.anchors[kind]) if self.anchors[kind] and self.maybe(odds) else None

    def anchor(self, kind):
        if not self.maybe(0.5):
            return ""
        self.count += 1
        self.anchors[kind].append(f"{kind}{self.count}")
        return f"&{kind}{self.count} "

    def pool(self):
        quote = self.chance.choice(["", "'", '"'])
        return self.alias("pool", 0.3) or self.anchor("pool") + quote + self.chance.choice(["batch", "batch", "stable"]) + quote

    def action(self):
        if whole := self.alias("action", 0.2):
            return whole
        merged = [one for one in (self.alias("action", 0.5), self.alias("action", 0.2)) if one]
        entries = [("<<", merged[0] if len(merged) == 1 else f"[{', '.join(merged)}]")] if merged else []
        if not merged or self.maybe(0.5):
            entries.append(("command", self.chance.choice(["é", "'x # y'", "|"])))
        if self.maybe(0.4):
            entries.append(("mem", self.chance.choice(["100", "9000000"])))
        if used := self.alias("pool", 0.1):
            entries.append(("env", ("", [("POOL", used)])))
        self.chance.shuffle(entries)
        if self.maybe(0.4):
            entries.insert(self.chance.randint(0, len(entries)), ("pool", self.pool()))
        return self.anchor("action"), entries

    def actions(self):
        if whole := self.alias("actions", 0.2):
            return whole
        merged = self.alias("actions", 0.3)
        entries = [("<<", merged)] if merged else []
        entries += [(name, self.action()) for name in self.chance.sample("abcd", self.chance.randint(1, 3))]
        return self.anchor("actions"), entries

    def job(self):
        if whole := self.alias("job", 0.2):
            return whole
        merged = self.alias("job", 0.4)
        entries = [("<<", merged)] if merged else [("schedule", "daily 04:00")]
        if not merged or self.maybe(0.4):
            entries.append(("actions", self.actions()))
        if self.maybe(0.3):
            entries.append(("cleanup_action", self.action()))
        return self.anchor("job"), entries

    def flow(self, value):
        if isinstance(value, str):
            return "x" if value == "|" else value
        return value[0] + "{" + ", ".join(f"{key}: {self.flow(inner)}" for key, inner in value[1]) + "}"

    def block(self, entries, indent):
        for key, value in entries:
            self.count += 1
            comment = f"  # {self.count}: batch" * self.maybe(0.2)
            if self.maybe(0.1):
                yield self.chance.choice(["", f"# above {self.count}"])
            if value == "|":
                yield from (f"{indent}{key}: |{comment}", f"{indent}  one", "", f"{indent}   two")
            elif isinstance(value, str) or self.maybe(0.25):
                yield f"{indent}{key}: {self.flow(value)}{comment}"
            else:
                yield f"{indent}{key}: {value[0]}".rstrip() + comment
                yield from self.block(value[1], indent + " " * self.chance.choice([1, 2, 4]))

    def file(self):
        entries = []
        for name, make in (("_action", self.action), ("_job", self.job)):
            if self.maybe(0.5):
                entries.append((name, make()))
        entries += [(name, self.job()) for name in ("mine1", "theirs1", "mine2", "theirs2")[: self.chance.randint(1, 4)]]
        line_end = self.chance.choice(["\n", "\r\n"])
        return "\ufeff" * self.maybe(0.2) + line_end.join(self.block(entries, "")) + line_end * self.maybe(0.7)


def jobs(text):
    """With nothing shared between them."""
    return json.loads(json.dumps({name: job for name, job in yaml.load(text, yaml.CSafeLoader).items() if name[0] != "_"}))


@pytest.mark.parametrize("seed, selectors", [(1, ""), (2, "'*.mine*'"), (3, "'*.theirs*' '*.*.a'")])
def test_the_ready_actions_move_and_nothing_else_changes(tronc, seed, selectors):
    chance = random.Random(seed)
    texts = {f"s{n}": Writer(chance).file() for n in range(SERVICES)}
    tronc.write({f"{service}/tron-prod.yaml": text for service, text in texts.items()} | {"system.json": json.dumps(SYSTEM)})
    command = f"tronc diff --system-config system.json {selectors}" + "".join(f" --move-pool {a}={b}" for a, b in MOVES.items())
    dry_run = json.loads(tronc.shell(f"{command} --format json").stdout)["actions"]
    ready = [action["id"] for action in dry_run if action.get("readiness") == "ready"]
    assert SERVICES < len(ready) < len(dry_run)

    done = tronc.shell(f"{command} --format patch > my.patch; git apply my.patch")
    assert done.returncode == 0 and f"moves {len(ready)} actions" in done.stderr, done.stderr

    expected = {service: jobs(text) for service, text in texts.items()}
    for service, job, name in (one.split(".") for one in ready):
        action = expected[service][job]["cleanup_action"] if name == "cleanup" else expected[service][job]["actions"][name]
        action["pool"] = MOVES[action.get("pool", "default")]
    for service, before in texts.items():
        after = (tronc.directory / service / "tron-prod.yaml").read_bytes().decode()
        assert jobs(after) == expected[service], after
        assert re.findall("# (?:above )?[0-9]+", after) == re.findall("# (?:above )?[0-9]+", before)
        assert set(re.findall("\r?\n", after)) == set(re.findall("\r?\n", before))
        assert (after[0] == "\ufeff", after[-1] == "\n") == (before[0] == "\ufeff", before[-1] == "\n")
