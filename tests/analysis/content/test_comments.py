"""In each text, the comments that must be found say `yes`, and nothing else is found."""

import pytest

from hookd.host.budget import Budget, RanLong
from hookd_policies.comments.prose import prose_comments_in
from tests.support.content import UNLIMITED

CASES = [
    ("a.py", 'x = 1  # yes\nu = "https://a/#no"\n"""\n# no\n"""\n#yes'),
    ("a.py", 'f"{n:#x} {d["#no"]} # no"  # yes\nr"\\" # no"'),
    ("a.py", "def broken(:\n    # yes\n"),
    ("a.py", "s = 'é\udcff'  # yes\n" + "x = 'ééé€'\n" * 200 + "# yes"),
    ("a.js", "a = '//no' + `/* no */${b /* yes */}`; r = /[/*]no\\//; // yes\n/**\n * yes\n */"),
    ("a.jsx", "<a href='//no'>http://no {/* yes */}</a>"),
    ("a.ts", "const a = <T>b; // yes\nclass A { #no = 1 }"),
    ("a.tsx", "const a = <p>// no {\n// yes\n}</p>"),
    ("a.go", 'package a\n// yes\nvar s = `\n// no\n` + "/* no */" /* yes */'),
    ("a.rs", '/// yes\n#[no]\nfn f<\'a>(x: &\'a str) { r#"" // no"#; } // yes\n//! yes\n/* yes */'),
    ("A.java", 'class A { String s = """\n// no\n"""; char c = \'"\'; /* yes */ } // yes'),
    ("a.c", '#include <a//no.h>\n#define U "http://no" // yes\nchar c = \'"\'; /* yes */'),
    ("a.cpp", 'auto s = R"x(" // no)x"; int n = 1\'000; // yes'),
    ("a.sh", "echo $# ${#a} ${a#no} a#no '#no' \\#no # yes\ncat <<E # yes\n# no\nE\na=(\n1 # yes\n)\nb=$(\n# yes\nc)"),
    ("a.sh", "case a in # yes\nb) c;; # yes\nesac\nd | # yes\ne $((16#ff));# yes\n[[ a && # yes\nb ]]"),
    ("a.sh", "[[ $a =~ ^(#no|b) ]] # yes\n((a << 2)) # yes\nls @(a|#no) $(b)#no \\\n# yes\nc <<<'#no' # yes"),
    ("a.sh", 'a <<A <<B | b # yes\n# no\nA\n# no\nB\n# yes\nc "$(d "#no") # no" $\'\\\' # no\''),
    ("a.zsh", "for a (b c) d # yes\n# yes"),
    ("a.css", "#no { a: url(//no/*.png); b: '/* no */' } /* yes */"),
    ("a.scss", "a { b: url(http://no); } // yes"),
    ("a.html", '<a title="> <!-- no -->">// no</a><!-- yes --><textarea><!-- no --></textarea>'),
    ("a.html", "<SCRIPT>\n'<!-- no -->' // yes\n</SCRIPT>\n<style>\n/* yes */</style>\n/* no */"),
    ("a.html", '<script type="text/template">// no</script><script type=module>// yes\n</script>'),
    ("a.vue", '<template>{{ "<!-- no -->" }}<!-- yes --></template>\n<style lang="scss">\n// yes\n</style>'),
    ("a.vue", '<script setup lang="ts" generic="T extends A<B>">\nlet a = <T>b // yes\n</script>'),
    ("a.svelte", "{#if a < b}<!-- yes -->it's http://no{/if}<b on:click={() => a}/>\n<script>// yes\n</script>"),
    ("a.astro", "---\n// yes\nconst a = '<!-- no -->'\n---\n// no {/* yes */}\n<Title><!-- yes --></Title>"),
    ("a.astro", "<script src='a' />\n{a.map(b => <p>it's <!-- yes --></p>)}"),
    ("bin/run", "#!/usr/bin/env -S python3.12 -u\n# yes\n#!yes"),
    ("bin/run", "#!/bin/bash\n# yes"),
    ("bin/run", "# no"),
    ("a.md", "# no\n<!-- no -->"),
    ("a.py", "#!/bin/python\n# Copyright 2020 A\n#\n# More terms.\n\n# yes\nx = 1"),
    ("a.py", '"""Doc."""\n# Licensed under the MIT License.\n# no'),
    ("a.html", "<!DOCTYPE html>\n<!-- (c) 2020 A -->\n<!--[if IE]>no<![endif]-->"),
    ("a.py", "# /// script\n# dependencies = []\n# ///\n# yes"),
    ("a.go", 'package a\n// #include <no.h>\nimport "C"\nfunc Example() {\n// Output:\n// no\n}'),
]


@pytest.mark.parametrize(("name", "text"), CASES)
def test_only_real_comments_are_found(name, text):
    expected = [(n, "yes") for n, line in enumerate(text.split("\n"), 1) for _ in range(line.count("yes"))]
    assert [(spot.line, spot.text.lstrip("!")) for spot in prose_comments_in(name, text, UNLIMITED)] == expected


@pytest.mark.parametrize(
    ("name", "passes", "fires"),
    [
        ("a.py", "x = 1  # noqa: E501", "x = 1  # no QA here"),
        ("a.py", "x = 1  # type: ignore[misc]", "x = 1  # type: the kind of thing"),
        ("a.py", "# fmt: off", "# fmt is off"),
        ("a.py", "# -*- coding: utf-8 -*-", "# coding is fun"),
        ("a.py", "# Copyright (c) A\nx = 1", "x = 1\n# Copyright (c) A"),
        ("a.py", "# MIT License\nx = 1", "# Check the license key\nx = 1"),
        ("a.ts", "// @ts-expect-error old types", "// ts errors here"),
        ("a.ts", "// eslint-disable-next-line", "// eslint hates this"),
        ("a.ts", '/// <reference types="a" />', "/// a reference"),
        ("a.js", "/* global a, b */", "/* global state is here */"),
        ("a.js", "/*#__PURE__*/ f()", "/**/ f()"),
        ("a.go", "//go:build linux", "// go and build"),
        ("a.go", "//nolint:errcheck", "// export the thing"),
        ("a.c", "/* fallthrough */", "/* falls through the floor */"),
        ("a.sh", "# shellcheck disable=SC2086", "# shellcheck is wrong"),
    ],
)
def test_directives_and_licences_pass(name, passes, fires):
    assert not list(prose_comments_in(name, passes, UNLIMITED))
    assert len(list(prose_comments_in(name, fires, UNLIMITED))) == 1


def test_a_long_parse_gives_way():
    list(prose_comments_in("a.py", "# loads the grammar", UNLIMITED))
    with pytest.raises(RanLong):
        list(prose_comments_in("a.py", "x = '#'\n" + "f(1)\n" * 50_000, Budget(60, processor_seconds=0)))
