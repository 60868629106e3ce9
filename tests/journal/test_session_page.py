import html
import json
import re

TOKEN = "ghp_" + "a1B2" * 9


def page_of(live, session="la"):
    file = live.path / "page.html"
    live.run("report", "--session", session, "--html", file, cwd=live.path)
    assert file.stat().st_mode & 0o777 == 0o600
    return file.read_text()


def sections_of(page):
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split()) for part in page.split("<section")[1:]]


def test_the_page_has_the_calls_in_order_with_diffs_findings_and_undo(lab, served):
    lab.call("make", "echo first >> notes.txt")
    lab.begin("rm protected/config.txt src/styles/tokens.css")
    lab.call("make again", "echo second >> protected/config.txt")
    lab.call("make", "echo foreign > other.txt", session_id="other")
    newer, older = json.loads(lab.run("changes", "--session", "lab", "--json").stdout)["calls"]
    page = page_of(lab)
    first, refused, last = sections_of(page)
    assert "+first" in first
    assert first.endswith(f"hookd undo {older['id']}")
    assert "Bash refused" in refused
    assert "$ rm protected/config.txt" in refused
    assert "hookd undo" not in refused
    assert "+second" in last
    assert "frozen" in last
    assert "Bash refused" not in last
    assert last.endswith(f"hookd undo {newer['id']}")
    assert "hookd undo --session lab" in page
    assert "foreign" not in page


def test_a_session_with_only_refusals_has_a_page_and_a_vague_id_has_none(live):
    for session in ("night-1", "night-2"):
        live.begin("rm protected/config.txt", session_id=session)
    assert len(sections_of(page_of(live, "night-1"))) == 1
    done = live.run("report", "--session", "night", "--html", "page.html", check=False)
    assert "several sessions" in done.stderr


def test_the_page_shows_no_secret_and_runs_nothing(lab, served):
    lab.write("conf.py", f"x = '{TOKEN}'\n")
    lab.call("make", "echo B=plainword >> .env; echo y >> conf.py; echo '<script>x</script>' > '<img src=x>'")
    page = page_of(lab)
    assert not re.search(f"plainword|not-a-real-token|{TOKEN}|<script|<img|https?:", page)
    (section,) = sections_of(page)
    for shown in (".env modified · not shown", "x = '[redacted]'", "+<script>x</script>", "<img src=x> created"):
        assert shown in section
