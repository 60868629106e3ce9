"""Commands whose whole job is to empty a database or tear down infrastructure."""

from collections.abc import Iterator

from hookd.api import Call, Decision, Finding
from hookd.catalogue.phrases import Phrases

DATABASE = "erase the data in a database"
RESOURCES = "destroy live infrastructure"
VOLUMES = "delete volumes, with the data in them"
STORAGE = "delete what a storage bucket holds"

DATA_REMEDY = "Use a migration that keeps the data, or ask the user whether it can go."
REMEDY = "Show the user what would go, with a plan or a listing, and let them decide."

CONTAINERS = "docker|podman|nerdctl"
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
        "supabase|turso|netlify db reset|destroy": DATABASE,
        "flyway clean": DATABASE,
        "liquibase dropAll|drop-all": DATABASE,
        "dbmate|migrate|mysqladmin|mariadb-admin drop": DATABASE,
        "goose reset": DATABASE,
        "dropdb|pg_dropcluster !--version": DATABASE,
        "pg_restore --clean -d|--dbname*": DATABASE,
        "mongorestore --drop": DATABASE,
        "redis-cli|valkey-cli flushall|flushdb !get|set|docs|info": DATABASE,
        "heroku pg:reset": DATABASE,
        "wrangler d1 delete": DATABASE,
        "firebase firestore:delete|database:remove": DATABASE,
        "aws rds|dynamodb|redshift delete-db-instance|delete-db-cluster|delete-table|delete-cluster": DATABASE,
        "gcloud sql|spanner|firestore instances|databases delete": DATABASE,
        "terraform|tofu|terragrunt destroy|destroy-all !plan|show": RESOURCES,
        "terraform|tofu|terragrunt apply -destroy|--destroy": RESOURCES,
        "pulumi destroy|down": RESOURCES,
        "cdk|cdktf destroy": RESOURCES,
        "serverless|sls|sst remove": RESOURCES,
        "kubectl|oc delete ns|namespace|namespaces|ns/*|namespace/*|namespaces/*|project|crd|crds": RESOURCES,
        "kubectl|oc delete --all|-A|--all-namespaces": RESOURCES,
        "kubectl|oc delete pv|pvc|pv/*|pvc/*|persistentvolume*": VOLUMES,
        "eksctl delete cluster": RESOURCES,
        "aws cloudformation|ec2|eks delete-stack|terminate-instances|delete-cluster": RESOURCES,
        "gcloud projects|clusters|instances delete": RESOURCES,
        "az group|aks|vm|server|db delete": RESOURCES,
        "fly|flyctl apps|volumes|volume destroy": RESOURCES,
        "heroku apps:destroy|destroy": RESOURCES,
        "gh repo delete": "delete a repository, with its issues and pull requests",
        "aws s3 rm --recursive": STORAGE,
        "aws s3 rb --force": STORAGE,
        "gsutil rm -r|-rf|--recursive": STORAGE,
        "gcloud storage rm -r|--recursive": STORAGE,
        "rclone purge": STORAGE,
        f"{CONTAINERS} volume prune|rm|remove !run|exec": VOLUMES,
        f"{CONTAINERS} system prune --volumes": VOLUMES,
        f"{CONTAINERS} compose down -v|--volumes": VOLUMES,
        "docker-compose|podman-compose down -v|--volumes": VOLUMES,
        "crontab -r": "delete all of the user's scheduled jobs",
    }
)


def resets(call: Call) -> Iterator[Finding]:
    for run in call.runs:
        if meaning := RESETS.meaning(run):
            remedy = DATA_REMEDY if meaning == DATABASE else REMEDY
            yield Finding(None, f"`{call.quote(run.source, 80)}` would {meaning}", remedy, Decision.ASK)
