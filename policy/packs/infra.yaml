# yaml-language-server: $schema=../policy.schema.json
# What takes down infrastructure or drops data in one command.
version: 1
unless: [{shape: inert}, {subcommand: help}, {program: aws, args: ^help$}]
blocks:
  - id: infra-destroy
    program: [terraform, tofu, terragrunt, pulumi, "{cdk,aws-cdk,cdktf,cdktf-cli}{,@*}", azd, helmfile]
    subcommand: [destroy, down, dn, run destroy, run-all destroy, destroy-all]
    message: &destroy This destroys every resource of the stack.
    instead: &plan show the user the plan (terraform plan -destroy), and let them apply it
    examples:
      blocks: [terraform destroy -auto-approve, terraform -chdir=prod destroy]
      allows: [terraform plan -destroy, terraform apply]

  - id: infra-apply-destroy
    program: [terraform, tofu, terragrunt]
    subcommand: [apply, run apply, run-all apply]
    args: '^--?destroy(=true)?$'
    message: *destroy
    instead: *plan
    examples:
      blocks: terraform apply -destroy
      allows: terraform apply destroy.plan

  - id: infra-remove-stack
    program: ["{serverless,sls,sst}{,@*}", sam, amplify, eb, eksctl, kops, pulumi]
    subcommand: [remove, delete, terminate, stack rm]
    unless: {subcommand: ["{remove,delete} {iamserviceaccount,iamidentitymapping,addon,secret,instance}"]}
    message: *destroy
    instead: &describe describe the resource to the user, and let them delete it
    examples:
      blocks: [npx serverless remove, sam delete, eksctl delete cluster --name web]
      allows: [serverless deploy, eksctl delete addon --name a]

  - id: infra-kubectl-delete
    program: &kubectl [kubectl, oc, microk8s.kubectl]
    subcommand:
      - "delete {,*\\,}{ns,[Nn]amespace{,s},[Pp]roject{,s},no,[Nn]ode{,s},pv,pvc,[Pp]ersistent[Vv]olume*}{,/*,\\,*}"
      - "delete {,*\\,}{crd{,s},[Cc]ustom[Rr]esource[Dd]efinition*}{,/*,\\,*}"
    message: This deletes all that the namespace, node, volume or definition holds.
    instead: delete the workloads that you mean by name, or try it with --dry-run=server
    examples:
      blocks: [kubectl delete namespace prod, kubectl --context eu delete ns/prod]
      allows: [kubectl delete pod web-0 -n namespace, kubectl delete ns prod --dry-run=client]

  - id: infra-kubectl-delete-all
    program: *kubectl
    subcommand: delete
    flags: [--all, -A, --all-namespaces]
    message: This deletes every resource of its kind.
    instead: delete by name, or by label with -l
    examples:
      blocks: kubectl delete deployments --all
      allows: kubectl get deployments -A

  - id: infra-helm-uninstall
    program: helm
    subcommand: [uninstall, delete, del, un]
    message: This removes a release with all its resources.
    instead: helm rollback, or helm uninstall --dry-run to show the user what would go
    examples:
      blocks: helm -n prod uninstall web
      allows: helm -n prod upgrade web ./chart

  - id: infra-docker-prune
    program: &docker [docker, podman, nerdctl, finch]
    subcommand: [system prune, system reset, volume prune]
    message: This deletes the containers, images or volumes of every project on the machine.
    instead: remove what you made by name; docker system df shows what takes the room
    examples:
      blocks: [docker system prune -af, docker volume prune]
      allows: [docker system df, docker rm web]

  - id: infra-docker-volume
    program: *docker
    subcommand: [volume rm, volume remove]
    message: This deletes a named volume and the data in it.
    instead: use a volume with a new name, or let the user delete this one
    examples:
      blocks: [docker volume rm pgdata, docker volume rm $(docker volume ls -q)]
      allows: [docker volume ls, docker rm -v web]

  - id: infra-compose-volumes
    program: [docker, podman, nerdctl, finch, docker-compose, podman-compose, sail]
    subcommand: [compose down, down]
    flags: [-v, --volumes]
    message: This deletes the project's volumes and the data in them.
    instead: docker compose down, without -v
    examples:
      blocks: [docker compose -f dev.yaml down -v, docker-compose down --volumes]
      allows: docker compose down

  - id: infra-cloud-delete
    program: [aws, gcloud, gsutil, az, s3cmd]
    subcommand:
      - s3 rb
      - rb
      - "{s3api,rds,docdb,neptune,dynamodb,cloudformation,eks,ecs,redshift} delete-{bucket,db-instance,db-cluster,table,stack,cluster}"
      - ec2 {terminate-instances,delete-volume,delete-vpc}
      - "{efs,elasticache,opensearch,route53,ecr} delete-{file-system,cache-cluster,replication-group,domain,hosted-zone,repository}"
      - "{projects,group,aks,vm,vmss,disk,cosmosdb,redis,acr,keyvault} delete"
      - "{sql,compute,container,storage,spanner,bigtable,redis,filestore,firestore,alloydb} {instances,clusters,buckets,databases,disks} delete"
      - "{alpha,beta} {sql,compute,container,storage} {instances,clusters,buckets,databases,disks} delete"
      - storage {account,container,share,fs} delete
      - storage {blob,file} delete-batch
      - "{sql,postgres,mysql,mariadb,cosmosdb} {server,flexible-server,db,database} delete"
      - "{postgres,mysql} flexible-server db delete"
    message: &resource This deletes a cloud resource and its data.
    instead: *describe
    examples:
      blocks: [aws --profile prod s3 rb s3://logs, gcloud projects delete web, az aks delete -g prod -n web]
      allows: [aws s3 ls, aws s3 cp rb s3://logs/, aws s3 rb help, az aks list]

  - id: infra-platform-delete
    program: [heroku, fly, flyctl, doctl, hcloud, railway, turso, pscale, neonctl, supabase, "{wrangler,firebase}{,@*}"]
    subcommand:
      - "{apps:destroy,addons:destroy,pg:reset,firestore:delete,database:remove}"
      - "{app,apps,volume,volumes,vol,postgres,server,project,projects,db,database,databases,d1} {destroy,delete}"
      - "{compute,kubernetes,k8s,r2} {droplet,volume,cluster,bucket} {delete,rm}"
    message: *resource
    instead: *describe
    examples:
      blocks: [heroku pg:reset -a web, fly volumes destroy vol_1, doctl compute droplet delete web]
      allows: [heroku pg:info, fly deploy]

  - id: infra-s3-recursive
    program: [aws, gcloud, gsutil, s3cmd, mc, azcopy, bq]
    subcommand: [s3 rm, storage rm, "{alpha,beta} storage rm", rm, del, remove]
    flags: [-r, -R, --recursive]
    message: &prefix This deletes everything under the prefix.
    instead: &list list what is there, show the user, and let them delete it
    examples:
      blocks: [aws s3 rm s3://logs --recursive, gsutil -m rm -r gs://logs, gcloud storage rm -r gs://logs]
      allows: [aws s3 rm s3://logs/a.txt, aws s3 rm s3://logs --recursive --dryrun, gsutil cp -r a gs://logs]

  - id: infra-bucket-wildcard
    program: [gcloud, gsutil]
    subcommand: [storage rm, rm]
    args: '^gs://.*/\*+$'
    message: *prefix
    instead: *list
    examples:
      blocks: gsutil rm 'gs://logs/**'
      allows: gsutil rm gs://logs/a.txt

  - id: infra-rclone-purge
    program: rclone
    subcommand: purge
    message: *prefix
    instead: *list
    examples:
      blocks: rclone purge s3:logs
      allows: rclone purge -n s3:logs

  - id: infra-sql-drop
    program: &databases [psql, pgcli, mysql, mycli, mysqlsh, mariadb, sqlite3, duckdb, sqlcmd, sqlplus, cqlsh, cockroach,
      clickhouse, clickhouse-client, snowsql, bq, turso, wrangler]
    # At the start of a statement, so that a query which mentions it passes.
    args: &drop '(?im)(?:^|;|^-[a-z]+|^--[a-z]+=)\s*(?:drop\s+(?:database|schema|table|keyspace)\b|truncate\s+\S)'
    unless: &in-memory {args: '^:memory:$'}
    message: &data This drops data for good.
    instead: &rename rename it (ALTER … RENAME TO), or take a dump and let the user drop it
    examples:
      blocks: [psql -c 'DROP DATABASE app', mysql -e 'use app; drop table users']
      allows: [psql -c 'SELECT 1', psql -c "SELECT * FROM log WHERE q = 'DROP TABLE a'"]

  - id: infra-sql-drop-input
    program: *databases
    stdin: *drop
    unless: *in-memory
    message: *data
    instead: *rename
    examples:
      blocks: echo 'DROP DATABASE app;' | psql
      allows: echo 'SELECT 1;' | psql

  - id: infra-flush
    program: [mysqladmin, mariadb-admin, redis-cli, valkey-cli, keydb-cli, mongosh, mongo]
    args: ['(?i)^(drop|flushall|flushdb)$', &mongo '\.drop(Database)?\(|\.(deleteMany|remove)\(\s*\{\s*\}\s*\)']
    unless: {subcommand: [get, GET, set, SET]}
    message: *data
    instead: &dump take a dump, and let the user drop it
    examples:
      blocks: [redis-cli FLUSHALL, mysqladmin drop app, mongosh --eval 'db.users.drop()']
      allows: [redis-cli ping, mysqladmin status, mongosh --eval 'db.users.dropIndex("a")']

  - id: infra-flush-input
    program: [redis-cli, valkey-cli, keydb-cli, mongosh, mongo]
    stdin: ['(?im)^\s*flush(all|db)\b', *mongo]
    message: *data
    instead: *dump
    examples:
      blocks: [echo FLUSHALL | redis-cli, mongosh app <<< 'db.dropDatabase()']
      allows: echo PING | redis-cli

  - id: infra-dropdb
    program: [dropdb, pg_dropcluster]
    message: *data
    instead: *rename
    examples:
      blocks: [dropdb app, dropdb -h db.example app]
      allows: [createdb app, dropdb --help]

  - id: infra-database-reset
    program: ["{prisma,supabase}{,@*}", diesel, sqlx, cargo, dotnet, dotnet-ef, sea-orm-cli]
    subcommand:
      - migrate {reset,fresh,refresh}
      - "{db,database} {reset,drop}"
      - "{ef,sqlx} {db,database} {reset,drop}"
      - ef database update 0
    message: &reset This empties the database, and its data is lost for good.
    instead: &migrate add a migration that keeps the data, or ask the user to reset it
    examples:
      blocks: [npx prisma migrate reset -f, supabase db reset, dotnet ef database drop]
      allows: [npx prisma migrate dev, supabase db push, dotnet ef database update]

  - id: infra-database-reset-flag
    program: "{prisma,supabase}{,@*}"
    args: '^(--force-reset|--accept-data-loss|--no-backup)$'
    message: *reset
    instead: *migrate
    examples:
      blocks: [pnpm prisma db push --force-reset, supabase stop --no-backup]
      allows: npx prisma db push

  - id: infra-database-task
    program: [rails, rake, artisan, sail, console, symfony, mix, ace, node, hanami, mvn, mvnw, gradle, gradlew, docker,
      docker-compose, "{sequelize,sequelize-cli,typeorm,typeorm-ts-node-*,mikro-orm}{,@*}"]
    args:
      - '^db:(drop|reset|purge|wipe|truncate_all|migrate:reset|schema:load|structure:load|seed:replant|migrate:undo:all)(:\w+)?$'
      - '^(migrate|migration):(fresh|refresh|reset)$'
      - '^(doctrine:(database|schema):drop|d:[ds]:d|schema:(drop|fresh)|ecto\.(drop|reset))$'
      - '^(flyway:clean|flywayClean|liquibase:dropAll)$'
    message: *reset
    instead: *migrate
    examples:
      blocks: [bin/rails db:drop, bundle exec rake db:reset, php artisan migrate:fresh, mix ecto.reset]
      allows: [bin/rails db:migrate, php artisan migrate, rake -T db:drop]

  - id: infra-database-clean
    program: [manage.py, django-admin, django, flyway, liquibase, alembic, flask, dbmate, goose, atlas, wp]
    subcommand:
      - "{flush,reset_db,reset_schema,clean,drop,drop-all,dropAll,reset}"
      - downgrade base
      - db downgrade base
      - "{db,schema} {reset,drop,clean}"
    message: *reset
    instead: *migrate
    examples:
      blocks: [python manage.py flush --noinput, alembic downgrade base, flyway clean, wp db reset --yes]
      allows: [python manage.py migrate, python manage.py sqlflush, alembic downgrade -1, wp cache flush]

  - id: infra-database-force
    program: "{drizzle-kit,knex}{,@*}"
    subcommand: [push, "push:*", "migrate:rollback"]
    flags: [--force, --all]
    message: *reset
    instead: *migrate
    examples:
      blocks: [npx drizzle-kit push --force, "knex migrate:rollback --all"]
      allows: [npx drizzle-kit push, "knex migrate:rollback"]
