import pytest

from hookd.catalogue.arguments import matches, parsed, verbatim


@pytest.mark.parametrize(
    ("words", "fires", "passes"),
    [
        ("push -f", "git -C x push -f", "git -C x push"),
        ("push -f", "git push -uf origin", "git push --follow-tags"),
        ("push -f", "git -c a=b --no-pager push origin -f", "git push -- -f"),
        ("push --force", "git push --force", "git push --force-with-lease"),
        ("push --force*|-f", "git push --force-with-lease=main", "git fetch --force"),
        ("push --force", "git push -uf", "git push -u"),
        ("push", "git push", "git stash push"),
        ("push", "git --git-dir x push", "git commit -m push"),
        ("push main", "git push -u origin main", "git push origin maintenance"),
        ("install", "npm --silent install", "npm --silent run install"),
        ("install", "npm --prefix web install", "npm --prefix=web run install"),
        ("install !-g|--global", "npm install", "npm install -g x"),
        ("build", "cargo +nightly build", "cargo +nightly test build"),
        ("-rf", "rm -f -r x", "rm -r x"),
        ("*.db", "sqlite3 -header a b.db", "sqlite3 a.dbx"),
        ("deploy", "make clean deploy", "make deploy-docs"),
        ("--env prod", "ship --env=prod", "ship --env=test"),
        ("-exec", "find . -exec", "find . -xdev -ctime"),
    ],
)
def test_parsed_arguments(words, fires, passes):
    commands = (command.split() for command in (fires, passes))
    assert [matches(words.split(), parsed(program, rest)) for program, *rest in commands] == [True, False]


@pytest.mark.parametrize(
    ("words", "fires", "passes"),
    [
        ("db drop", "ef db drop", "drop db"),
        ("down -v", "-v down", "down -tv"),
        ("reset !dev", "migrate reset", "dev reset"),
        ("delete --all", "delete -- --all", "delete --all=false"),
    ],
)
def test_verbatim_arguments(words, fires, passes):
    assert [matches(words.split(), verbatim(line.split())) for line in (fires, passes)] == [True, False]
