"""The installed man page under groff, and the installed completions under their shells."""

import re

import pytest

# What is typed, a word that is then offered, and one that is not.
COMPLETIONS = [
    ("val", "validate", "compile"),
    ("compile --out-", "--out-dir", "--output"),
    ("compile --emit cr", "cronjob", "pod"),
    ("validate --format ", "sarif", "html"),
    ("pools ren", "render", "list"),
    ("pools render --add", "--addon", "--format"),
    ("completion f", "fish", "bash"),
]

BASH = """
source "$1/bash-completion/completions/tronc"
read -ra COMP_WORDS <<<"$2"
[[ $2 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
[[ $(complete -p tronc) =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}"
echo "${COMPREPLY[@]}"
"""

# zsh completes only in its line editor, so this types into one and prints the screen.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1}/zsh/site-functions \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'finish() { print; print FINI""SHED }; zle -N finish; bindkey "^T" finish; print REA""DY'
zpty -r shell screen '*READY*'
zpty -w -n shell "$2"$'\t\C-t'
zpty -r shell screen '*FINISHED*'
zpty -d shell
print -r -- $screen
"""

FISH = "source $argv[1]/fish/vendor_completions.d/tronc.fish; complete -C $argv[2] | cut -f 1"

SHELLS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "zsh": ["zsh", "-f", "-c", ZSH, "zsh"],
    "fish": ["fish", "--no-config", "-c", FISH],
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("typed, offered, withheld", COMPLETIONS)
def test_shell_completes(shell, typed, offered, withheld, prefix, tronc):
    result = tronc.run([*SHELLS[shell], prefix / "share", f"tronc {typed}"], env={"TERM": "dumb"})
    assert (result.returncode, result.stderr) == (0, "")
    words = re.findall(r"[\w-]+", result.stdout)
    assert offered in words and withheld not in words, result.stdout


def test_man_page_has_all_that_the_help_has(prefix, tronc):
    page = prefix / "share/man/man1/tronc.1"
    result = tronc.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", page])
    assert (result.returncode, result.stderr) == (0, "")
    for heading in ["NAME", "SYNOPSIS", "EXIT STATUS", "ENVIRONMENT", "FILES"]:
        assert f"\n{heading}\n" in result.stdout
    sections = dict(re.findall(r"^   tronc (.*)\n((?:\n| {4}.*\n)*)", result.stdout, re.M))

    def subcommands(path):
        listing = tronc(*path, "--help").stdout.partition("\nExample")[0]
        for name in re.findall(r"^  ([a-z]+)  ", listing, re.M):
            yield " ".join([*path, name])
            yield from subcommands([*path, name])

    assert list(sections) == list(subcommands([]))
    for command, section in sections.items():
        usage, _, example = tronc(*command.split(), "--help").stdout.partition("Example:\n")
        for word in {*re.findall(r"--[\w-]+", usage), *example.splitlines()} - {"--help"}:
            assert word.strip() in section, command
