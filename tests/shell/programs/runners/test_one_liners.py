"""Perl, Ruby and PHP. `@` is a folder, frozen or free, and each script is given `@/config.txt`."""

import re
import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.programs import require

STARTS = {
    "perl": "perl -MFile::Copy -MFile::Path=rmtree,remove_tree -e",
    "ruby": "ruby -rfileutils -ropen3 -e",
    "php": "php -r",
}
PERL_CHANGES = [
    'print $. / 2; unlink "@/config.txt"',
    'unlink "notes.txt", "@/config.txt"',
    "unlink <@/*.txt>",
    'unlink glob "@/*.txt"',
    "unlink qw(notes.txt @/config.txt)",
    "unlink qw/notes.txt/; unlink qw[@/config.txt]",
    'my @f = ("notes.txt", "@/config.txt"); unlink @f',
    'for my $f (glob "@/*.txt") { open my $h, ">", $f }',
    'remove_tree("build", "@")',
    'rmtree(["@"], 0)',
    'remove_tree("@", {keep_root => 1})',
    'open my $f, ">:utf8", "@/config.txt"',
    'use Fcntl; sysopen(F, "@/config.txt", O_WRONLY|O_TRUNC)',
    '#don\'t\nunlink "@/config.txt"',
    '$d = "@"; unlink "${d}/config.txt"',
    '$d = "@"; unlink $d."/config.txt"',
    'unlink "$ENV{HOME}/project/@/config.txt"',
    '@a = split /\'/, "x"; unlink "@/config.txt"',
    'system "rm", "@/config.txt"',
    'print $#ARGV; unlink "@/config.txt"',
    'local @ARGV = ("@/config.txt"); $^I = ""; while (<>) { print "x" }',
    'my ($old, $new) = (shift, "x.txt"); rename $old, $new',
    'for my $f (@ARGV) { copy $f, "$f.bak" }',
    'my @command = ("rm", shift); system @command',
]
RUBY_CHANGES = [
    'x = [1].size / 2; File.delete("@/config.txt")',
    'puts "#{File.delete("@/config.txt")}"',
    'File::delete("@/config.txt")',
    'puts $\'; File.delete "@/config.txt"',
    'File.write("@/config.txt", "x", mode: "a")',
    'File.open("@/config.txt", mode: "w") { |f| f.puts 1 }',
    'File.open("@/config.txt", File::WRONLY | File::TRUNC) { }',
    'IO.binwrite("@/config.txt", "x")',
    'File.write(File.join("@", "config.txt"), "x")',
    'd = "@"; File.write("#{d}/config.txt", "x")',
    'd = "@"; File.write(d + "/config.txt", "x")',
    'Dir.glob("@/*.txt").each { |f| File.delete(f) }',
    'Dir["@/**/*.json"].each do |f| File.write(f, "") end',
    'Dir.glob("@/*.txt") { |f| File.delete f }',
    'for f in Dir["@/*.txt"] do File.delete(f) end',
    "%w[notes.txt @/config.txt].each { |f| File.write(f, File.read(f).upcase) }",
    '["notes.txt", "@/config.txt"].each_with_index { |f, i| File.write(f, i) }',
    "ARGV.each { File.delete(_1) }",
    'FileUtils.rm(["notes.txt", "@/config.txt"])',
    'FileUtils.rm "@/config.txt", force: true',
    'FileUtils.rm_rf(Dir.glob("@/*"))',
    "FileUtils.rm_rf %w[build @]",
    'FileUtils.rmtree "@"',
    'FileUtils.remove "@/config.txt"',
    'FileUtils.safe_unlink "@/config.txt"',
    'FileUtils.remove_entry_secure "@"',
    'FileUtils.remove_file "@/config.txt", true',
    'FileUtils.cp ["notes.txt", "README.md"], "@"',
    'FileUtils.cp_r "assets/.", "@"',
    'FileUtils.copy_entry "notes.txt", "@/config.txt"',
    'FileUtils.mv "@/config.txt", "x.txt", force: true',
    'FileUtils.touch "@/new", mtime: Time.now',
    'FileUtils.chmod 0600, "@/config.txt", verbose: true',
    'FileUtils.chmod_R 0700, "@"',
    'FileUtils.ln_sf "notes.txt", "@/config.txt"',
    'File.utime(Time.now, Time.now, "@/config.txt")',
    'File.rename "@", "assets/x"',
    'Dir.chdir("@") { File.delete "config.txt" }',
    'Open3.capture2("rm @/config.txt")',
    'system("rm", "@/config.txt", exception: true)',
    'system("rm config.txt", chdir: "@")',
    'Kernel.system("rm @/config.txt")',
    'IO.popen(["rm", "@/config.txt"]).read',
    "%x[rm @/config.txt]",
    '[1].each { |s| File.delete("@/config.txt"); [2].each { |t| t } }',
    '#don\'t\nFile.delete("@/config.txt")',
    'puts File.read("@/config.txt").gsub /\'/, ""; File.delete "@/config.txt"',
    'File.delete(ENV["HOME"] + "/project/@/config.txt")',
    'File.write("@/config.txt", <<~T)\n  it\'s\nT\nFile.write("notes.txt", \'x\')',
    "puts <<~T\n  it's time to rm it\nT\nFile.write(\"@/config.txt\", 'x')",
]
PHP_CHANGES = [
    'UNLINK("@/config.txt");',
    'unlink("@/config.txt");',
    '\\unlink("@/config.txt");',
    'file_put_contents("@/config.txt", "x", FILE_APPEND);',
    '$d = "@"; file_put_contents("$d/config.txt", "x");',
    '$d = "@"; file_put_contents("{$d}/config.txt", "x");',
    '$d = "@"; file_put_contents($d . "/config.txt", "x");',
    '$d = "@"; $n = "/config.txt"; unlink($d.$n);',
    '$f = fopen("@/config.txt", "c"); ftruncate($f, 0);',
    'foreach (glob("@/*.txt") as $f) unlink($f);',
    'foreach (["notes.txt", "@/config.txt"] as $i => $f) { unlink($f); }',
    'array_map("unlink", glob("@/*.txt"));',
    'chmod("@/config.txt", 0600);',
    'touch("@/config.txt", 5);',
    'rename("notes.txt", "@/config.txt");',
    'exec("rm @/config.txt", $out);',
    'proc_close(proc_open("rm @/config.txt", [], $p));',
    'proc_close(proc_open(["rm", "@/config.txt"], [], $p));',
    '// don\'t\nunlink("@/config.txt");',
    '$o = new SplFileObject("@/config.txt", "w");',
    'error_log("x", 3, "@/config.txt");',
    'unlink(getcwd() . "/@/config.txt");',
    "unlink($argv[1]);",
    '$d = "@"; $d .= "/config.txt"; unlink($d);',
]
PERL_LEAVES = [
    "while (<>) { print /move/ ? /copy/ : 1 }",
    'open my $f, "<:encoding(UTF-8)", "@/config.txt"; print <$f>',
    'use Fcntl; sysopen(F, "@/config.txt", O_RDONLY); print <F>',
    'symlink "@/config.txt", "x.txt"',
    "eval { print 1 }; open F, $ARGV[0]; print <F>",
    'my %h = (link => 1, copy => 2); print $h{link}; open F, "@/config.txt"',
    'my ($old, $new) = (shift, "x.txt"); copy $old, $new',
    'for my $f (@ARGV) { open F, $f } for my $f ("x.txt") { open F, ">$f" }',
]
RUBY_LEAVES = [
    'File.open("@/config.txt", "r:utf-8") { |f| puts f.read }',
    'File.open("@/config.txt", encoding: "utf-8") { |f| puts f.read }',
    'File.open("@/config.txt", File::RDONLY) { |f| puts f.read }',
    'FileUtils.cp "@/config.txt", "x.txt", preserve: true',
    'FileUtils.ln_s "@/config.txt", "x.txt"',
    'File.symlink "@/config.txt", "x.txt"',
    'Dir.chdir("@") { puts File.read("config.txt") }; File.write("new.txt", "x")',
    'puts File.readlines("@/config.txt").map { |s| s.size }.select { |s| s > 1 }; File.delete("notes.txt")',
    'puts({ copy: 1, open: 2, system: 3 }.size); puts File.read("@/config.txt")',
    'move = 1; puts move; puts File.read("@/config.txt")',
    "ARGV.each { |link| puts link.size }",
]
PHP_LEAVES = [
    '$f = fopen("@/config.txt", "rb"); echo fgets($f);',
    'copy("@/config.txt", "x.txt");',
    'symlink("@/config.txt", "x.txt");',
    '/* unlink("@/config.txt"); */ echo 1;',
    "class A { function copy($a, $b) {} function exec($a) {} } $a = new A; $a->copy(1, 2); "
    '$a->exec("rm @/config.txt");',
    'echo preg_match("/a/", file_get_contents("@/config.txt"));',
]
SCRIPTS = [
    (language, code, changes)
    for changes, scripts in (
        (True, {"perl": PERL_CHANGES, "ruby": RUBY_CHANGES, "php": PHP_CHANGES}),
        (False, {"perl": PERL_LEAVES, "ruby": RUBY_LEAVES, "php": PHP_LEAVES}),
    )
    for language, codes in scripts.items()
    for code in codes
]
WORDS = "open rename system chdir for my do as $a ARGV glob s/a/b/ =~ qw() <<A mode:"
PIECES = [*"()[]{},;=|.*/'\"`\n", *WORDS.split()]


def command(language, code, folder):
    aimed = re.sub(r"@(?!\w)", folder, code)
    return f"{STARTS[language]} {shlex.quote(aimed)} {folder}/config.txt"


@pytest.mark.parametrize(("language", "code", "changes"), SCRIPTS)
def test_only_a_change_to_the_frozen_twin_is_stopped(lab, language, code, changes):
    assert lab.decide(command(language, code, "protected")) == ("deny" if changes else "pass")
    assert lab.decide(command(language, code, "docs")) == "pass"


@pytest.mark.parametrize(("language", "code", "changes"), SCRIPTS)
def test_the_real_interpreter_agrees(lab, language, code, changes):
    require("bwrap", language)
    before = lab.snapshot()
    assert lab.run_jailed(command(language, code, "docs")).returncode == 0
    assert any(name.startswith("docs/") for name, _ in before.items() ^ lab.snapshot().items()) == changes


@pytest.mark.parametrize(
    ("language", "code", "decision"),
    [
        ("perl", "for my $old (@ARGV) { (my $new = $old) =~ s/txt/md/; rename $old, $new }", "deny"),
        ("perl", "for (@ARGV) { my $old = $_; s/txt/md/; rename $old, $_ }", "deny"),
        ("perl", 'path("@/config.txt")->spew("x")', "ask"),
        ("perl", 'print path("@/config.txt")->slurp', "pass"),
        ("ruby", 'system("rm config.txt", chdir: Dir["missing*"])', "ask"),
        ("ruby", 'Pathname.new("@/config.txt").write("x")', "ask"),
    ],
)
def test_what_is_followed_only_in_part(lab, language, code, decision):
    assert lab.decide(command(language, code, "protected")) == decision


@pytest.mark.parametrize("language", STARTS)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=12))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_text_can_be_scanned(lab, language, pieces):
    assert lab.effects(command(language, " ".join(pieces), "docs"))
