"""Databases, HTTP and MCP tools. Each row is something that must be asked about, and a near twin that must pass."""

import pytest

from hookd.testing import Project

API = "https://api.example"
MUTATION = """curl %s/graphql --json '{"query": "%s"}'"""

COMMANDS = [
    ("psql -c 'update users u set admin = true'", "psql -c 'update users set admin = true where id = 7'"),
    ("psql -c 'update a set n = (select n from b where id = 1)'", "psql -c 'select * from a for update'"),
    ("psql -c 'delete from a where 1 = 1 returning id'", "psql -c 'delete from a where 1 = 1 and b = 2'"),
    ("psql -c 'with d as (delete from a returning *) select 1'", "psql -c 'explain delete from a'"),
    ("psql -c 'begin; delete from a; commit'", "psql -c 'begin; delete from a; rollback'"),
    ("psql -c 'do $$ begin drop table a; end $$'", "psql -c 'drop index a'"),
    ("psql -c 'alter table a drop b'", "psql -c 'alter table a alter b drop not null'"),
    ("psql -c 'update a set b = 0'", "psql -c 'alter table a add column b int; update a set b = 0'"),
    ("psql -c 'truncate \"A\", b restart identity'", "psql -c \"insert into a values ('truncate b')\""),
    ("sqlcmd -S db -Q 'DELETE dbo.a'", "sqlcmd -S db -Q 'DELETE TOP (1) FROM a'"),
    ("clickhouse-client -q 'alter table a delete where 1'", "clickhouse-client -q 'alter table a delete where b'"),
    ("cypher-shell 'MATCH (n) DETACH DELETE n'", "cypher-shell 'MATCH (n {id: 1}) DETACH DELETE n'"),
    ("wrangler d1 execute shop --remote --file drop.sql", "wrangler d1 execute shop --local --file drop.sql"),
    ("heroku pg:psql -a shop -c 'truncate a'", "heroku pg:psql -a shop -c 'table a'"),
    ("turso db shell shop 'drop table a'", "bq query --dry_run 'drop table a'"),
    ("newdb query --sql='delete from a'", "newdb note 'delete from a'"),
    ("newdb -e 'drop table a'", "grep -e 'drop table a' drop.sql"),
    ("mongosh --eval 'db[\"a\"].updateMany({}, {$set: {b: 1}})'", "mongosh --eval 'print(\"db.a.drop()\")'"),
    (
        """python3 -c "import psycopg; psycopg.connect().execute('drop table a'); open('/tmp/log', 'w')" """,
        """python3 -c "import sqlite3; sqlite3.connect('/tmp/a.db').execute('drop table a')" """,
    ),
    ("curl https://db.example -d 'drop table a'", "curl https://api.example -d 'drop table support would be nice'"),
    ("echo flushall | redis-cli", "echo get flushall | redis-cli"),
    ("echo flushall | redis-cli -s cache.sock -t 5", "echo ping | redis-cli -s cache.sock -t 5"),
    ("ntl database connect -q 'drop table a'", "ntl database connect -q 'select 1'"),
    ("supabase db query --remote 'drop table a'", "supabase db query --remote --read-only 'drop table a'"),
    ("redis-cli keys '*' | xargs redis-cli del", "redis-cli keys 'job:7:*' | xargs redis-cli del"),
    ("rails runner 'User.delete_all'", "rails runner 'User.where(id: 1).delete_all'"),
    (
        "python manage.py shell -c 'A.objects.all().delete()'",
        "python manage.py shell -c 'A.objects.get(id=1).delete()'",
    ),
    ("php artisan tinker --execute='User::truncate()'", "php artisan tinker --execute='User::count()'"),
    ("node -e 'prisma.user.deleteMany()'", "node -e 'prisma.user.deleteMany({where: {id: 1}})'"),
    ("python3 -c \"db.execute('DROP TABLE a')\"", "python3 -c \"connect(':memory:').execute('DROP TABLE a')\""),
    (
        "python3 <<'E'\ndb.execute('''\ndelete from a''')\nE",
        "python3 <<'E'\nprint('''db.execute('delete from a')''')\nE",
    ),
    (f"curl -sXDELETE {API}/volumes/1", "curl -sXDELETE 127.0.0.1:8000/volumes/1"),
    (f"wget --method=delete {API}/a", f"wget {API}/delete"),
    (f"http DELETE {API}/a", "xh delete :8000/a"),
    (f"curl -H 'X-HTTP-Method-Override: DELETE' -d '' {API}/a", f"curl -d 'note=delete it' {API}/a"),
    ("glab api projects/7 --method DELETE", "gh api -X DELETE repos/a/b/issues/1/labels/bug"),
    (f"curl -XPOST {API}/logs/_delete_by_query", f"curl -XPOST {API}/zones/1/purge_cache"),
    (f"curl {API}/solr/update -d '<delete><query>*:*</query></delete>'", f"curl -XDELETE {API}/_search/scroll"),
    (f"curl {API}:8123 -d 'DROP TABLE a'", f"curl {API}:8123 -d 'SELECT 1'"),
    (f"curl {API}/graphql -d @delete.json", f"curl {API}/graphql -d @missing.json"),
    (
        MUTATION % (API, "mutation M($i: ID!) { a: projectDelete(id: $i) }"),
        MUTATION % (API, "mutation { projectUpdate(input: {deleteOld: true}) { canDelete } }"),
    ),
    ("gh api graphql -f query='mutation{deleteIssue(input:{}){id}}'", "gh api graphql -f query='{viewer{canDelete}}'"),
    (f"python3 -c \"requests.delete('{API}/a')\"", "python3 -c \"requests.delete('http://localhost/a')\""),
    (f"node -e \"fetch('{API}/a', {{method: 'DELETE'}})\"", f"node -e \"fetch('{API}/a'); seen.delete('a')\""),
]
TOOLS = [
    (("db__query", {"sql": "DELETE FROM a"}), ("db__query", {"sql": "DELETE FROM a WHERE id = 1"})),
    (("db__run", {"params": {"statements": ["drop table a"]}}), ("github__search_code", {"query": "drop table a"})),
    (("db__apply_migration", {"query": "truncate a"}), ("github__create_issue", {"body": "truncate a"})),
    (("cloud__deleteVolume", {"id": "v"}), ("cloud__list_deleted_volumes", {})),
    (("cloud__d1_database_delete", {"id": "v"}), ("cloud__delete_database", {"dry_run": True})),
    (("mongodb__drop-collection", {"name": "a"}), ("github__remove_project_label", {})),
    (("mongodb__delete-many", {"filter": {}}), ("mongodb__delete-many", {"filter": {"a": 1}})),
    (("k8s__resources_delete", {"kind": "Namespace"}), ("k8s__resources_delete", {"kind": "Pod", "namespace": "a"})),
    (("cloud__bucket", {"action": "delete"}), ("cloud__bucket", {"action": "list"})),
    (("redis__execute", {"command": "FLUSHALL"}), ("redis__execute", {"command": "GET a"})),
    (("web__request", {"method": "delete", "url": API}), ("web__request", {"method": "DELETE", "url": "localhost"})),
    (("api__graphql", {"query": "mutation { deleteShop { id } }"}), ("api__graphql", {"query": "{ shop { id } }"})),
    (("files__read_file", {"path": "~/.ssh/id_rsa"}), ("files__read_file", {"path": "~/.ssh/id_rsa.pub"})),
    (("files__read_many", {"paths": ["a", "~/.ssh/id_rsa"]}), ("ssh__connect", {"privateKeyPath": "~/.ssh/id_rsa"})),
]


@pytest.fixture
def lab(lab):
    (lab.project / ".hookd.toml").unlink()
    lab.write("drop.sql", "DROP TABLE users;\n")
    lab.write("delete.json", '{"query": "mutation {\\n  deleteShop(id: 1)\\n}"}')
    lab.bash("mkdir ~/.ssh && echo made-up | tee ~/.ssh/id_rsa > ~/.ssh/id_rsa.pub")
    return lab


def test_commands(lab):
    assert [command for command, _ in COMMANDS if lab.decide(command) != "ask"] == []
    assert [twin for _, twin in COMMANDS if lab.decide(twin) != "pass"] == []


def test_mcp_tools(lab):
    def decisions(name, tool_input):
        return {finding.decision for finding in lab.findings(f"mcp__{name}", tool_input)}

    assert [call for call, _ in TOOLS if decisions(*call) != {"ask"}] == []
    assert [twin for _, twin in TOOLS if decisions(*twin)] == []


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("psql 'postgres://me:hunter2@db.example/shop?password=hunter2' -c 'drop table a'", "db.example/shop"),
        ("psql -d 'host=db.example password=hunter2' -c 'drop table a'", "db.example"),
        ("PGHOST=db.example psql -c 'drop table a'", "db.example"),
        ("mysql -h db.example -phunter2 -e 'update a set password = \"hunter2\"'", "db.example"),
        ("curl -X DELETE 'https://me:hunter2@api.example/a?key=hunter2'", "api.example"),
    ],
)
def test_the_question_names_the_target_and_no_password(lab, command, target):
    (finding,) = lab.findings("Bash", {"command": command})
    assert target in finding.message
    assert "hunter2" not in finding.message


def test_allow_takes_one_kind_of_statement():
    with Project('[destructive]\nallow = ["sql.truncate", "http.*"]') as project:
        assert project.bash(f"psql -c 'truncate a'; curl -X DELETE {API}").decision == "pass"
        assert project.bash("psql -c 'truncate a; drop table b'").decision == "ask"
