"""Each command is judged on a frozen file and on its free twin, and compared with the real interpreter."""

import shlex

import pytest

from tests.support.programs import require

PYTHON = [
    "import threading, os; threading.Thread(target=os.remove, args=['@/config.txt']).start()",
    "import os\ndef f(p, go):\n if go: os.remove(p)\n else: f(p, True)\nf('@/config.txt', False)",
    "import os; d = {}; d.setdefault('a', []).append('@/config.txt')\nfor v in d.values(): os.remove(v[0])",
    "open('@/config.txt', mode='a').write('x')",
    "import os as o; o.remove(o.path.join('@', 'con' + 'fig.txt'))",
    "from os import *; unlink('@/config.txt')",
    "from pathlib import Path as P; (P('@') / 'gen').parent.joinpath('config.txt').write_text('x')",
    "import pathlib; p = pathlib.Path('@/config.txt'); p.write_text(p.read_text().replace('colour', 'color'))",
    "import pathlib; pathlib.Path('notes.txt').replace('@/config.txt')",
    "import shutil; shutil.copy('assets/config.txt', '@')",
    "import shutil; shutil.rmtree('@/gen')",
    "import os; os.chdir('@'); os.chmod('config.txt', 0o600)",
    "import os; os.write(os.open('@/config.txt', os.O_WRONLY | os.O_APPEND), b'x')",
    "d = '@'\nwith open(f'{d}/config.txt', 'r+') as f: f.truncate(0)",
    "open('%s/%s' % ('@', 'config.txt'), 'w'); open('{}/new'.format('docs'), 'w')",
    "import glob, os; [os.remove(f) for f in glob.glob('@/**/*.json', recursive=True)]",
    "import os\nfor d, _, names in os.walk('.'):\n for n in names:\n  if d == './@' and n.endswith('.txt'): "
    "os.remove(d + '/' + n)",
    "import os\nfor d, ds, ns in os.walk('.'):\n ds[:] = [x for x in ds if x == '@']\n for n in ns:\n  if n "
    "!= 'config.txt': continue\n  os.remove(os.path.join(d, n))",
    "from pathlib import Path\nfor p in Path('.').rglob('*.json'):\n if '@' in p.parts: p.unlink()",
    "import fileinput\nfor line in fileinput.input('@/config.txt', inplace=True): print(line)",
    "import subprocess; subprocess.run(['rm', 'config.txt'], cwd='@')",
    "import os; os.system('echo x > @/config.txt')",
    "def save(name, folder='@'):\n open(folder + '/' + name, 'w')\nif __name__ == '__main__': save('config.txt')",
    "class A:\n def __init__(s, p): s.p = p\n def go(s): open(s.p, 'w')\nA('@/config.txt').go()",
    "import os\nif os.getpid(): p = '@/config.txt'\nelse: p = 'notes.txt'\nopen(p, 'w')",
    "for p, t in {'@/config.txt': 'x'}.items(): open(p, 'w').write(t)",
    "import tempfile, shutil; f = tempfile.NamedTemporaryFile(delete=False); shutil.move(f.name, '@/config.txt')",
    "exec(\"open('@/config.txt', 'w')\")",
    "__import__('os').truncate('@/config.txt', 0)",
    "import tarfile; tarfile.open('assets/@.tar').extractall()",
    "fs = ['notes.txt', '@/config.txt']; i = 0\nwhile i < 2:\n open(fs[i], 'w'); i += 1",
    "import os; a = ['notes.txt', '@/config.txt']; del a[0]; os.remove(a[0])",
    "import os; a = ['@/config.txt']; [os.remove(f) for f in a.copy()]",
    "import os; c = {'p': 'notes.txt'} | {'p': '@/config.txt'}; os.remove(c['p'])",
    "import os, concurrent.futures as c; list(c.ThreadPoolExecutor().map(os.remove, ['@/config.txt']))",
    "import os, concurrent.futures as c; c.ThreadPoolExecutor().submit(os.remove, '@/config.txt').result()",
    "import shutil; shutil.make_archive('@/x', 'zip', 'src')",
    "import os; os.remove(os.path.expandvars('$HOME/project/@/config.txt'))",
    "import pathlib; pathlib.Path('@/x.txt').with_stem('config').unlink()",
    "import os; p = '@/config.txt'; p: str; os.remove(p)",
    "import os; os.remove(max(['@/config.txt'], key=len))",
    "import os, atexit; atexit.register(os.remove, '@/config.txt')",
    "import os, asyncio; asyncio.run(asyncio.to_thread(os.remove, '@/config.txt'))",
    "import os, itertools; list(itertools.starmap(os.rename, [('@/config.txt', 'x')]))",
    "import os, itertools\nfor f in itertools.chain(['notes.txt'], ['@/config.txt']): os.remove(f)",
    "import os; list(map(os.rename, ['notes.txt'], ['@/config.txt']))",
    "import os, contextlib\nwith contextlib.ExitStack() as s: s.callback(os.remove, '@/config.txt')",
    "import os; a = []; b = a; b += ['@/config.txt']\nfor f in a: os.remove(f)",
    "import os; seen = False\nfor l in os.urandom(4):\n if seen: open('@/config.txt', 'w')\n seen = True",
    "import pathlib; p = pathlib.Path('@/config.txt')\nif p.parent == pathlib.Path('./@'): p.unlink()",
    "import os, re; os.rename('@/config.txt', re.sub(r'(\\w+)\\.txt$', r'\\1.md', '@/config.txt'))",
    "import os, pathlib\nfor p in pathlib.Path('.').iterdir():\n if str(p) == '@': os.remove(p / 'config.txt')",
    "import os\nclass A:\n def __init__(s, p, next): s.p, s.next = p, next\n def go(s, x):\n  open(s.p, "
    "'w')\n  if s.next: s.next.go(x)\nA('notes.txt', A('@/config.txt', None)).go(os.getpid())",
]
JAVASCRIPT = [
    "fs.appendFileSync('@/config.txt', 'x')",
    "const {unlinkSync: rm} = require('node:fs'); rm(path.join('@', 'config.txt'))",
    "const d = '@'; require('fs/promises').writeFile(`${d}/config.txt`, 'x')",
    "import('fs').then(m => m.rmSync('@', {recursive: true}))",
    "(async () => { await fs.promises.copyFile('notes.txt', '@/config.txt') })()",
    "fs.createWriteStream('@/config.txt').end('x')",
    "fs.writeSync(fs.openSync('@/config.txt', 'r+'), 'x')",
    "fs.readdirSync('@').filter(f => /txt$/.test(f)).forEach(f => fs.unlinkSync('@/' + f))",
    "go('@'); function go(d) { for (const e of fs.readdirSync(d, {withFileTypes: true})) { const p = "
    "path.join(d, e.name); if (e.isDirectory()) go(p); else if (p.endsWith('.json')) fs.rmSync(p) } }",
    "const a = ['notes.txt', '@/config.txt']; for (let i = 0; i < a.length; i++) fs.truncateSync(a[i])",
    "require('child_process').execSync('rm config.txt', {cwd: '@'})",
    "child_process.spawnSync('rm', ['@/config.txt'])",
    "fs.readFile('notes.txt', (e, t) => fs.writeFile('@/config.txt', t, () => {}))",
    "const p = '@/config.txt'; { const p = 'notes.txt' } fs.chmodSync(p, 0o600)",
    "const o = Object.assign({}, {p: '@/config.txt'}); fs.rmSync(o.p)",
    "const a = ['notes.txt', '@/config.txt']; a.splice(0, 1); fs.rmSync(a[0])",
    "setTimeout(fs.rmSync, 0, '@/config.txt')",
    "if ('1' == 1) fs.rmSync('@/config.txt')",
]
COMMANDS = [
    *(f"python3 -c {shlex.quote(code)}" for code in PYTHON),
    *(f"node -e {shlex.quote(code)}" for code in JAVASCRIPT),
    "python3 - @/config.txt <<'E'\nimport sys\nfor f in sys.argv[1:]: open(f, 'w')\nE",
    "python3 -Bc 'import sys; open(sys.argv[2], \"w\")' -h @/config.txt",
    "F=@/config.txt python3 -c 'import os; os.remove(os.environ[\"F\"])'",
    "echo @/config.txt | python3 -c 'import os, sys\nfor l in sys.stdin: os.remove(l.strip())'",
    "echo 'import os; os.remove(os.path.dirname(__file__) + \"/../@/config.txt\")' > src/x.py; python3 src/x.py",
    "echo 'def go(p): open(p, \"w\")' > lib.py; python3 -Bc 'from lib import go; go(\"@/config.txt\")'",
    "python3 -m json.tool docs/gen/api.json @/config.txt",
    "python3 -m tarfile -e assets/@.tar",
    "node -pe 'fs.rmSync(process.argv[1])' @/config.txt",
    'echo \'import {rmSync} from "fs"; rmSync(new URL("../@/config.txt", import.meta.url))\' > src/x.mjs; '
    "node src/x.mjs",
    "echo 'const [,, f] = process.argv; require(\"fs\").rmSync(f)' > x.js; node x @/config.txt",
    "perl -i.bak -lpe 's/a/b/' @/config.txt",
    "perl -0777 -pi -e 's/a/b/' notes.txt @/config.txt",
    "perl -0777pi -e 's/a/b/' @/config.txt",
    "perl -e 'while (my $f = shift) { unlink $f }' notes.txt @/config.txt",
    "perl -ni -e 'print unless /size/' @/config.txt",
    "perl -e 'unlink @ARGV' @/config.txt",
    "perl -e 'unlink for @ARGV' @/config.txt",
    "perl -e 'open(my $f, \">>\", $ARGV[0]) or die; print $f 1' @/config.txt",
    "perl -e 'my $p = shift; open F, \">$p\"' @/config.txt",
    'perl -e \'rename "notes.txt", "@/config.txt"\'',
    "perl -e 'chmod 0600, glob(\"@/*.txt\")'",
    "perl -e '`rm @/config.txt`'",
]
NOT_RUN = [
    "python3 -c 'import functools, os; functools.partial(os.remove, \"@/config.txt\")()'",
    "perl -e 'open my $f, \"+<\", $ARGV[0]; truncate $f, 0' @/config.txt",
    "perl -pi -e 's,open,copy,' @/config.txt",
    "ruby -pi -e 'gsub(/a/, \"b\")' @/config.txt",
    "ruby -e 'File.write(ARGV[0], 1)' @/config.txt",
    "ruby -e 'ARGV.each { |f| File.open(f, \"w\") }' @/config.txt",
    "ruby -rfileutils -e 'FileUtils.rm_rf \"@\"'",
    "php -r 'file_put_contents($argv[1], 1);' @/config.txt",
    "deno eval 'await Deno.writeTextFile(Deno.args[0], \"x\")' @/config.txt",
    'tsx -e \'import * as fs from "fs"; const p: string = "@/config.txt" as string; fs.rmSync(p!)\'',
    'node -e \'Bun.write("@/config.txt", "x")\'',
    'python3 -c \'if False: open("@/config.txt", "w")\'',
    "python3 -c 'import pandas; pandas.DataFrame().to_csv(\"@/config.txt\")'",
    'python3 -c \'import time; open(f"@/{time.time()}.txt", "w")\'',
    "python3 -c 'print \"@/config.txt\"'",
    "python3 -m unheard_of @/config.txt",
]
READERS = [
    'python3 -c \'import pathlib; print(pathlib.Path("notes.txt").is_relative_to("protected"))\'',
    "perl -lane 'print $F[0] if $seen{copy}' protected/config.txt",
    'python3 -c \'import json; print(json.load(open("protected/gen/api.json")).get("protected/x"))\'',
    "python3 -c 'import hashlib, pathlib; "
    'print(hashlib.md5(pathlib.Path("protected/config.txt").read_bytes()).hexdigest())\'',
    'python3 -c \'import os; print(os.stat("protected/config.txt"), os.path.exists("protected"), '
    'os.listdir("protected"))\'',
    'python3 -c \'import yaml; yaml.safe_load(open("protected/config.txt", "rb"))\'',
    'python3 -c \'print(open("protected/config.txt").read().replace("a", "protected/b"))\'',
    "python3 -m json.tool protected/gen/api.json",
    "node -p 'require(\"./protected/gen/api.json\").colour'",
    'node -e \'console.log(fs.statSync("protected/config.txt").size, fs.existsSync("protected"))\'',
    "node -e 'fs.createReadStream(\"protected/config.txt\").pipe(process.stdout)'",
    "node --check protected/config.txt",
    "perl -ne 'print if /unlink/' protected/config.txt",
    "perl -pe 's/rename/system/' protected/config.txt",
    "perl -Mstrict -e 'open my $f, \"<\", shift; print <$f>' protected/config.txt",
    "ruby -e 'puts File.read(ARGV[0])' protected/config.txt",
]


def aimed(command, folder):
    return command.replace("@ARGV", "\0").replace("@", folder).replace("\0", "@ARGV")


@pytest.mark.parametrize("command", COMMANDS + NOT_RUN)
def test_only_the_frozen_twin_is_stopped(lab, command):
    assert lab.decide(aimed(command, "protected")) in ("deny", "ask")
    assert lab.decide(aimed(command, "docs")) == "pass"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_real_change_is_predicted(lab, command):
    require("bwrap", "python3", "node", "perl")
    command = aimed(command, "docs")
    predicted, before = lab.changed(command), lab.snapshot()
    lab.run_jailed(command)
    after = lab.snapshot()
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    assert any(name.startswith("docs/") for name in changed)
    folders = tuple(path for path in predicted if path.endswith("/"))
    assert {name for name in changed - predicted if not name.startswith(folders)} == set()


@pytest.mark.parametrize("command", READERS)
def test_reading_is_understood(lab, command):
    assert lab.changes(command) == []
    assert lab.is_understood(command)


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("import shutil; shutil.make_archive('x', 'gztar', 'protected')", ["create x.tar.gz"]),
        ("import os; os.remove('config.txt', dir_fd=os.open('docs', 0))", ["unknown delete */config.txt"]),
        ("import os, re; os.remove(re.sub('$', '.txt', 'notes'))", ["unknown delete *"]),
    ],
)
def test_what_python_changes(lab, code, changes):
    assert lab.changes(f"python3 -c {shlex.quote(code)}") == changes


@pytest.mark.parametrize(
    "code",
    [
        "def f(p): f(p + 'a'); f(p + 'b'); f(p + 'c'); f(p + 'd'); f(p + 'e')\nf('')",
        "s = 'ab'\n" + "s = s + s\n" * 100,
        "a = [1]\n" + "a = a + a; a.extend(a); a.append(a)\n" * 100,
        "a = [1] + [2]\n"
        + "".join(f"{' ' * depth}for x in [1, 2, 3, 4, 5]:\n" for depth in range(18))
        + " " * 18
        + "x",
        "s = 'exec(s); exec(s)'; exec(s)",
        "x = " + "1 + " * 1000 + "1",
    ],
    ids=["recursion", "text", "lists", "loops", "exec", "nesting"],
)
def test_runaway_code_ends_and_hides_nothing(lab, code):
    command = "python3 -c " + shlex.quote(code + "\nopen('protected/config.txt', 'w')")
    assert lab.decide(command) in ("deny", "ask")
