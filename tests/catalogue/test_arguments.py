import pytest

from hookd.catalogue.arguments import matches, parsed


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
        ("db drop", "x DB Drop", "x drop db"),
        ("down -v", "x down -vt 5", "x down -V"),
        ("down -v", "x down -vt5", "x down -- -v"),
        ("reset !dev", "x reset", "x reset dev"),
        ("delete --all", "x delete --all=true", "x delete --all=false"),
        ("delete ^ns", "x delete --wait ns a", "x delete pod ns"),
        ("delete ^ns", "x --zone a delete --zone b ns", "x delete --zone=ns pod"),
        ("sync *:*$", "x sync a host:b --jobs 4", "x sync host:a b"),
        ("projects ^delete", "gcloud beta projects delete a", "gcloud help projects delete"),
        ("delete ns", "x delete a ns", "x delete a --kind=ns"),
        ("sync --mode=mirror", "x sync --mode mirror", "x sync mirror --mode copy"),
        ("api -X delete", "x api -X=DELETE", "x api -X GET"),
        ("apply -destroy", "terraform apply --destroy=true", "terraform apply -destroy=false"),
    ],
)
def test_strict_arguments(words, fires, passes):
    commands = (command.split() for command in (fires, passes))
    assert [matches(words.split(), parsed(name, rest, strictly=True)) for name, *rest in commands] == [True, False]
