"""Words expand to what real bash makes of them."""

import pytest

from hookd.model.effects import HOLE, Run
from tests.support.programs import require

SHOW = "printf '<%s>'"

CASES = [
    ("", "a{b,c}d {1..3} {03..10..3} {c..a} x{,y} {a} {a,b}{1,2} {a,{b,c}d} '{a,b}' {a..} }{x,y}"),
    ("", "~ ~/x '~' x~ of=~/x ~+/x"),
    ("cd docs; cd ../src", '~- "$OLDPWD" "$PWD"'),
    ("", "*.txt */config.txt s*/*/[st]*.css .e* no*match '*.txt' \\*.txt */ d??s/gen/* [!a-m]* ./*.md docs/../*.md"),
    ("", "[[:upper:]]* shortcuts/f* */gen */gen/ */missing"),
    ("shopt -s nullglob dotglob", "no*match *v*"),
    ("shopt -s globstar", "**/*.json docs/**/*.txt"),
    ("shopt -s extglob\n", "@(docs|src)/* !(d*)/config.txt +([a-z]).txt"),
    ("set -f", "*.txt"),
    ("x='a  b'; y='*.md'; e=", '$x "$x" 1$x"2" $y "$y" $e "$e" a$e ${#x}'),
    ("x=' a '", "1${x}2 $x"),
    ("IFS=:; x=a:b", '$x "$x"'),
    ("p=src/a.tar.gz", "${p%.*} ${p%%.*} ${p#*.} ${p##*/} ${p%/*} ${p/a/b} ${p//a/b} ${p/#src/x} ${p/%gz/} ${p//[.a]}"),
    ("p=abcdef", '${p:1} ${p:1:2} ${p: -2} ${p:0:-1} ${p^^} ${p^} ${p/"*"/x} ${p/b*e/-}'),
    ("e=; s=set; unset u", "${e:-d} x${e-d} ${s:-d} ${u-d} ${s:+alt} x${e:+alt} ${u:=new} $u"),
    ("name=target; target=found", "${!name}"),
    ("a=(one 'two three' *.md); a+=(four); a[1]=2", '"${a[@]}" "${a[*]}" $a ${a[2]} ${a[-1]} ${#a[@]} ${!a[@]}'),
    ("a=(x.c y.c z.c); i=1; none=()", '"${a[@]%.c}" "${a[@]:1}" ${a[i]} ${a[$i+1]} "p${a[@]}s" "${none[@]}"'),
    ("declare -A m=([k]=v); m[j]=w", "${m[k]} ${m[j]}"),
    ("set -- a 'b c' d; shift", '"$@" $* "$*" $# "$1" "${@:2}" "$3"'),
    ("i=4", "$((i * 2 + 1)) $(($i / -3)) $((-i % 3))"),
    ("", '$(echo a  b) "$(echo \'a  b\'; echo)" `echo c` "$(cd docs && pwd)" "$(<notes.txt)" $(cat README.md)'),
    ("", "$(printf '%s-%03d ' a 1 b 2) $(echo -n x; echo -e 'y\\x41') $'a\\tb'"),
    ("x=1; x+=2; (x=3); echo | x=4; x=5 true", "$x"),
    ("f() { local x=in; y=$1; }; x=out; f arg", "$x $y"),
    ("read a b <<< ' 1 2 3 '; IFS=, read -ra c <<< 4,5; mapfile -t d < README.md", '"$a" "$b" "${c[@]}" "${d[@]}"'),
    ("printf -v x %s/ a b; eval 'y=$x$x'", "$y"),
    ("for w in a b c; do [ $w = b ] && continue; s=${s0:+no}$w; all+=$w; done", "$all"),
    ("case a.txt in *.md) k=doc;; *.txt | *.x) k=text;; *) k=other;; esac", "$k"),
    ("x=$(cat <<E\none\nEnd\ntwo \\\nE\n\\\nE\n)", '"$x"'),
    ("x=$(cat <<'E'\none \\\n E\ntwo \\\nE\n); y=$(cat <<-E\n\tone\n\tE\n)", '"$x" "$y"'),
    ("while read -r l; do last=$l; done <<E\none\ntwo\nE\n", "$last"),
    ("pushd docs >/dev/null; pushd gen >/dev/null; popd >/dev/null", "$PWD"),
    ("ln -s docs/gen link; cd link; cd ..", "$PWD"),
    ("mkdir new; touch new/a; cp -r docs new/b; mv new/b/gen new/c; rm notes.txt", "new/* new/*/* *.txt"),
    ("echo one > f; echo two >> f; cp f g; echo three > f", "$(cat f g)"),
]


def last_arguments(lab, command):
    return [effect.arguments for effect in lab.effects(command) if isinstance(effect, Run)][-1][2:]


@pytest.mark.parametrize(("set_up", "words"), CASES)
def test_words_expand_as_in_bash(lab, set_up, words):
    require("bwrap")
    command = f"s0=\n{set_up}\n{SHOW} {words}"
    predicted = "".join(f"<{word}>" for word in last_arguments(lab, command))
    assert predicted == lab.run_jailed(command).stdout.decode()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("a/$(mystery)/b", "a/?/b"),
        ("$UNSET.log", "?.log"),
        ("x$((RANDOM % 3))", "x?"),
        ("$(mystery)/*.txt", "?/?.txt"),
        ("{1..99999}", "?"),
        ("${(f)x}", "?"),
        ("~root/x", "?/x"),
    ],
)
def test_what_cannot_be_known_is_a_hole(lab, command, expected):
    assert last_arguments(lab, f"{SHOW} {command}") == (expected.replace("?", HOLE),)
