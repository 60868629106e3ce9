"""Commands whose whole job is to empty a database or tear down infrastructure."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.catalogue.phrases import Phrases

DATABASE = "erase the data in a database"

DATA_REMEDY = "Use a migration that keeps the data, or ask the user whether it can go."
REMEDY = "Show the user what would go, with a plan or a listing, and let them decide."

RESETS = Phrases(
    {
        "prisma migrate reset !dev": DATABASE,
        "prisma db push --force-reset|--accept-data-loss": DATABASE,
        "drizzle-kit push* --force": DATABASE,
        "rails|rake db:drop|db:drop:*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all": DATABASE,
        "rails|rake db:seed:replant": DATABASE,
        "django-admin|manage.py flush|reset_db|reset_schema": DATABASE,
        "python|python3 *manage.py|django flush|reset_db|reset_schema": DATABASE,
        "php|artisan|sail migrate:fresh|migrate:refresh|migrate:reset|db:wipe": DATABASE,
        "php|console|symfony doctrine:database:drop|doctrine:schema:drop": DATABASE,
        "sequelize|sequelize-cli db:drop|db:migrate:undo:all": DATABASE,
        "typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm|mikro-orm schema:drop|schema:fresh": DATABASE,
        "knex migrate:rollback --all": DATABASE,
        "alembic|flask downgrade base !--sql": DATABASE,
        "mix ecto.drop|ecto.reset": DATABASE,
        "dotnet|dotnet-ef|diesel|sqlx|cargo database|db drop|reset": DATABASE,
        "flyway clean": DATABASE,
        "liquibase dropAll|drop-all": DATABASE,
        "dbmate|migrate|mysqladmin|mariadb-admin drop": DATABASE,
        "goose reset": DATABASE,
        "dropdb|pg_dropcluster !--version": DATABASE,
        "pg_restore --clean -d|--dbname*": DATABASE,
        "mongorestore --drop": DATABASE,
        "redis-cli|valkey-cli flushall|flushdb !get|set|docs|info": DATABASE,
    }
)


def resets(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        if meaning := RESETS.meaning(run):
            remedy = DATA_REMEDY if meaning == DATABASE else REMEDY
            yield Finding(None, f"`{call.quote(run.source, 80)}` would {meaning}", remedy, Decision.ASK)
