import pytest

from hookd.analysis.redaction.lines import redact_line
from hookd.analysis.redaction.passwords import passwords_in

# A file's name, a line with a password, and a twin without one.
LINES = [
    ("a.yml", "  password: sunshine  # for now", "  password: ${DB_PASSWORD}"),
    ("a.yml", "- POSTGRES_PASSWORD=sunshine", "- POSTGRES_PASSWORD_FILE=/run/secrets/db"),
    ("a.yml", "clientSecret: 'sunshine'", "existingSecret: database"),
    ("a.yml", "user_password: sunshine", "use_password: always"),
    ("a.yml", "pass: sunshine", "bypass: always"),
    ("a.properties", "db.password = sunshine", "db.password.length = twelve"),
    ("redis.conf", "requirepass sunshine", "# the password goes here"),
    ("a.sh", "PGPASSWORD=sunshine psql", "PGPASSWORD=$(pass show db) psql"),
    ("a.py", 'DB_PASSWORD = "sunshine"', "password = read_password()"),
    ("a.py", 'password: str = "sunshine"', "password: SecretStr"),
    ("a.py", 'connect(password="sunshine")', "connect(password=given)"),
    ("a.py", 'CLIENT_SECRET = "sunshine"', 'CLIENT_SECRET = "client-secret"'),
    ("a.py", 'api_token = "sunshine"', 'token = "identifier"'),
    ("a.py", 'os.getenv("DB_PASSWORD", "sunshine")', 'password = os.environ["DB_PASSWORD"]'),
    ("a.py", 'url = "postgres://app:sunshine@db"', 'url = f"postgres://app:{password}@db"'),
    ("a.json", '{"user": "app", "password": "sunshine"}', '{"password": "Enter your password"}'),
    ("a.go", 'password := "sunshine"', 'if password == "sunshine2" {'),
    ("a.xml", "<password>sunshine</password>", "<password>${env.DB}</password>"),
    ("a.sql", "CREATE USER app PASSWORD 'sunshine';", "password text not null,"),
]


@pytest.mark.parametrize(("name", "line", "twin"), LINES)
def test_a_password_is_found_by_its_place(name, line, twin):
    assert passwords_in(line, f"/project/{name}") == {"sunshine"}
    assert passwords_in(twin, f"/project/{name}") == set()


@pytest.mark.parametrize("line", ["password = read_password()", "token = self.next_token(source)"])
def test_a_page_shows_a_call_that_gets_a_password(line):
    assert redact_line(line, 400) == line
