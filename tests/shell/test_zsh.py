"""A session whose shell is zsh has its commands read as zsh reads them."""

import pytest

from hookd.clients.claude.shell_choice import runs_zsh
from hookd.model.effects import HOLE
from tests.shell.test_expansion import SHOW, last_arguments
from tests.support import client
from tests.support.programs import require

CASES = [
    ("", "**/*.json docs/**/*.txt docs/** **/gen"),
    ("x='a  b'; y='*.md'; e=", '$x "$x" 1$x"2" $y "$y" $e "$e" a$e ${#x} ${e:-$x}'),
    ("setopt SH_WORD_SPLIT glob_subst; x='a  b'; y='*.md'", "$x $y"),
    ("setopt globdots nullglob; unsetopt globdots", "no*match *e*"),
    ("", "$(echo a  b) $(echo '*.md')"),
    ("a=(one 'two three' *.md); a+=(four); a[1]=2", '$a "$a" "${a[@]}" ${a[1]} ${a[2]} x${a[0]} ${a[-1]} ${#a[@]}'),
    ("a=(x.c y.c z.c); i=1", '${a%.c} "${a[@]:1}" ${a[i]} ${a[$i+1]} p${a}s ${#a}'),
    ("declare -A m; m[k]=v; m[1]=w", "${m[k]} ${m[1]}"),
    ("set -- a 'b c' d", '$@ "$@" $* $2'),
    ("p=abcdef; n=2", "${p:1:2} ${p:$n} $p:/x $p:80 $p.h"),
    ("x=1; echo | x=2; echo a b | read y z; x=3 | cat", "$x $y $z"),
    ("echo a | while read -r l; do last=$l; done; echo | cd docs", "$last $PWD"),
    ("x='a b'; y=$(bash -c 'printf %s, $0' $x)", "$y"),
]


@pytest.fixture
def zsh(lab):
    require("bwrap", "zsh")
    lab.shell = "zsh"
    return lab


@pytest.mark.parametrize(("set_up", "words"), CASES)
def test_words_expand_as_in_zsh(zsh, set_up, words):
    command = f"{set_up}\n{SHOW} {words}"
    predicted = "".join(f"<{word}>" for word in last_arguments(zsh, command))
    assert predicted == zsh.run_jailed(command).stdout.decode()


@pytest.mark.parametrize("word", ["$f:h/x", '"$f:h:t/x"', "${f:h}/x", "$f[1,3]/x", "${a[1,2]}/x", "$a[1]/x"])
def test_a_range_or_a_modifier_leaves_a_hole(zsh, word):
    assert last_arguments(zsh, f"f=a/b/c; a=(1 2); {SHOW} {word}") == (f"{HOLE}/x",)


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/a/b/ **/api.json",
        "a=(protected/config.txt notes.txt); rm ${a[1]}",
        "a=(notes.txt protected/config.txt); rm $a",
        "echo | cd protected; touch new",
        "f=notes.txt; echo protected/config.txt | read f; rm $f",
    ],
)
def test_these_reach_frozen_files_only_in_zsh(lab, command):
    assert lab.decide(command) == "pass"
    assert lab.decide(f"zsh -c '{command}'") == "deny"
    lab.shell = "zsh"
    assert lab.decide(command) == "deny"
    assert lab.decide(f"bash -c '{command}'") == "pass"


def test_bash_can_keep_a_pipelines_end_too(lab):
    assert lab.decide("shopt -s lastpipe; echo | cd protected; touch new") == "deny"


def test_a_session_of_which_nothing_is_known_counts_as_bash():
    assert not runs_zsh({"PATH": "/usr/bin"})


@pytest.mark.parametrize(
    "variables",
    [
        {"SHELL": ""},
        {"SHELL": "/bin/sh"},
        {"SHELL": "/bin/zsh"},
        {"SHELL": "/missing/bash"},
        {"CLAUDE_CODE_SHELL": "zsh"},
        {"CLAUDE_CODE_SHELL": "/missing/zsh"},
        {"SHELL": "/bin/zsh", "CLAUDE_CODE_SHELL": "/bin/bash"},
    ],
    ids=str,
)
def test_hookd_takes_the_shell_that_the_real_client_takes(live, variables):
    require("zsh")
    steps = [{"name": "Bash", "input": {"command": command}} for command in ("echo $0", "false && rm **/api.json")]
    named, probe = client.run(live.path, live.project, steps, env=variables).calls
    assert ("frozen:" in probe.result) == ("zsh" in named.result)
