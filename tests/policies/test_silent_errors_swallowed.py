import pytest

from hookd_policies.silent_errors.swallowed import swallowed_errors
from tests.support.content import UNLIMITED

TRY = "try:\n    f()\n"


def go(body):
    return f"package a\nfunc f() {{\n{body}\n}}\nfunc pair() (int, bool)\nfunc load() (int, error)\n"


@pytest.mark.parametrize(
    ("name", "fires", "passes"),
    [
        ("a.py", TRY + "except:\n    log()", TRY + "except:\n    log()\n    raise"),
        ("a.py", TRY + "except OSError: pass", TRY + "except OSError: return"),
        ("a.py", TRY + "except (A, B) as e:\n    # why\n    ...", TRY + "except A:\n    pass\n    log()"),
        ("a.py", TRY + "except* A:\n    pass", f"'''\n{TRY}except: pass\n'''"),
        ("a.js", "try {\nf()\n} catch {}", "try { f() } catch { g() } finally {}"),
        ("a.ts", "try {\nf()\n} catch (e: unknown) {\n// ignore\n;}", "// try {} catch (e) {}"),
        ("a.tsx", "f()\n.then(g)\n.catch(() => {})", "f().catch(() => ({}))"),
        ("a.js", "\n\nf()?.catch(async function (e) {})", "f().catch(log).then(() => {})"),
        ("a.js", "\n\nf().catch(_ => undefined)", "f().catch(() => [])"),
        ("a.vue", "<p/>\n<script>\nf().catch(() => {})</script>", "<p>f().catch(() => {})</p>"),
        ("A.java", "class A { void f() {\ntry {}\ncatch (A | B e) {} } }", "class A {{ try {} catch (A e) { g(); } }}"),
        ("a.go", go("_ = err"), go("_ = errand")),
        ("a.go", go("v, _ := os.Open(p)"), go("_, err := os.Open(p)")),
        ("a.go", go("_ = f.Close()"), go("v, _ := m[k]; s, _ := v.(string); for i, _ := range g() {}")),
        ("a.go", go("v, _ := load()"), go('v, _ := pair(); a, b, _ := strings.Cut(s, ""); x_ = g()')),
        ("a.go", go("if err := g(); err != nil {\n}"), go("if err != nil {\n// why\nreturn\n}")),
    ],
)
def test_swallowed_errors(name, fires, passes):
    assert [spot.line for spot in swallowed_errors(name, fires, UNLIMITED)] == [3]
    assert not list(swallowed_errors(name, passes, UNLIMITED))


@pytest.mark.parametrize(
    ("name", "text", "comment"),
    [
        ("a.py", TRY + "except A:\n    pass{}\nx = 1\n", "  # why"),
        ("a.py", TRY + "except A:{}\n    pass\n# about x\nx = 1", "  # why"),
        ("a.js", "try {{}} catch {{ {} }}\n// about x", "/* why */"),
        ("a.go", "package a\nfunc f() {{\n_ = g(){}\n}}", " // why"),
    ],
)
def test_a_comment_can_excuse_one(name, text, comment):
    assert list(swallowed_errors(name, text.format(""), UNLIMITED, commented_too=False))
    assert not list(swallowed_errors(name, text.format(comment), UNLIMITED, commented_too=False))
