"""One pass through every dependency. CI also runs this on the oldest that are admitted, and on the newest Python."""

import json

PROFILE = '[frozen]\npaths = ["protected/"]\n[silent-errors]\n[comments]\n[scoped-rules]\n'
PROFILE += '[[fetch.entries]]\nhosts = ["bücher.example"]\n'
SWALLOWED = {
    "a.py": "try:\n    go()\nexcept Exception:\n    pass\n",
    "a.js": "try { go() } catch (e) {}\n",
    "a.ts": "try { go() } catch (e) {}\n",
    "A.java": "class A { void a() { try { go(); } catch (Exception e) {} } }\n",
    "a.go": "package a\nfunc a() {\n\tif err != nil {\n\t}\n}\n",
}


def test_an_install_guards_records_and_reports(live):
    live.write(".hookd.toml", PROFILE)
    live.write(".claude/rules/docs.md", '---\npaths: ["docs/**"]\n---\nWrite plainly.\n')
    live.run("freeze", "src/app.py")
    refused = ["echo x >> src/app.py", "node -e \"require('fs').rmSync('protected/config.txt')\""]
    refused += ["curl https://xn--bcher-kva.example", "curl https://Bücher.example"]
    assert [live.pre("Bash", {"command": command}).outcome for command in refused] == ["deny"] * 4
    assert "Write plainly." in "".join(reply.text for reply in live.call("cat docs/config.txt | head"))
    for name, text in SWALLOWED.items():
        replies = live.call(f"cat > {name} <<'END'\n{text}END")
        assert "silent-errors: " in "".join(reply.text for reply in replies), name
        assert "could not be checked" not in "".join(reply.text for reply in replies), name
    assert "could not be checked" not in "".join(reply.text for reply in live.call("echo '// Note' > a.rs"))
    assert "changed protected/config.txt" in live.call("make", "echo x > protected/config.txt")[1].text
    live.run("undo", live.ledger()[-1]["id"])
    assert (live.project / "protected/config.txt").read_text().startswith("theme")
    live.run("report", "--html", live.path / "report.html")
    assert "frozen" in (live.path / "report.html").read_text()
    assert json.loads(live.run("status", "--json").stdout)["sessions"]
