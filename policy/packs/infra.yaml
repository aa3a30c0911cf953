# yaml-language-server: $schema=../policy.schema.json
# What takes down infrastructure or drops data in one command.
version: 1
blocks:
  - id: infra-destroy
    program: [terraform, tofu, terragrunt, pulumi, cdk]
    subcommand: [destroy, down, run destroy, run-all destroy]
    unless: &preview {flags: [-h, -help, --help, --preview-only]}
    message: &destroy This destroys every resource of the stack.
    instead: &plan show the user the plan (terraform plan -destroy), and let them apply it
    examples:
      blocks: [terraform destroy -auto-approve, terraform -chdir=prod destroy]
      allows: [terraform plan -destroy, terraform apply]

  - id: infra-apply-destroy
    program: [terraform, tofu, terragrunt]
    subcommand: apply
    args: '^--?destroy(=true)?$'
    message: *destroy
    instead: *plan
    examples:
      blocks: terraform apply -destroy
      allows: terraform apply destroy.plan

  - id: infra-kubectl-delete
    program: [kubectl, oc]
    subcommand: "delete {,*\\,}{ns,[Nn]amespace{,s},project,node{,s},pv,persistentvolume*,pvc,crd{,s}}{,/*,\\,*}"
    unless: &dry {args: '^(--dry-?run(=(client|server|true))?|-h|--help)$'}
    message: This deletes all that the namespace, node, volume or definition holds.
    instead: delete the workloads that you mean by name, or try it with --dry-run=server
    examples:
      blocks: [kubectl delete namespace prod, kubectl --context eu delete ns/prod]
      allows: [kubectl delete pod web-0 -n namespace, kubectl delete ns prod --dry-run=client]

  - id: infra-kubectl-delete-all
    program: [kubectl, oc]
    subcommand: delete
    flags: [--all, -A, --all-namespaces]
    unless: *dry
    message: This deletes every resource of its kind.
    instead: delete by name, or by label with -l
    examples:
      blocks: kubectl delete deployments --all
      allows: kubectl get deployments -A

  - id: infra-helm-uninstall
    program: helm
    subcommand: [uninstall, delete, del, un]
    unless: *dry
    message: This removes a release with all its resources.
    instead: helm rollback, or helm uninstall --dry-run to show the user what would go
    examples:
      blocks: helm -n prod uninstall web
      allows: helm -n prod upgrade web ./chart

  - id: infra-docker-prune
    program: [docker, podman]
    subcommand: [system prune, system reset, volume prune]
    unless: *preview
    message: This deletes the containers, images or volumes of every project on the machine.
    instead: remove what you made by name; docker system df shows what takes the room
    examples:
      blocks: [docker system prune -af, docker volume prune]
      allows: [docker system df, docker rm web]

  - id: infra-compose-volumes
    program: [docker, podman, docker-compose]
    subcommand: [compose down, down]
    flags: [-v, --volumes]
    message: This deletes the project's volumes and the data in them.
    instead: docker compose down, without -v
    examples:
      blocks: [docker compose -f dev.yaml down -v, docker-compose down --volumes]
      allows: docker compose down

  - id: infra-cloud-delete
    program: [aws, gcloud, gsutil, az]
    subcommand:
      - s3 rb
      - rb
      - "{s3api,rds,dynamodb,cloudformation,eks} delete-{bucket,db-instance,db-cluster,table,stack,cluster}"
      - ec2 terminate-instances
      - "{projects,group} delete"
      - "{sql,compute,container,storage} {instances,clusters,buckets} delete"
    unless: [*dry, {args: ^help$}]
    message: This deletes a cloud resource and its data.
    instead: describe the resource to the user, and let them delete it
    examples:
      blocks: [aws --profile prod s3 rb s3://logs, gcloud projects delete web, az group delete -n web]
      allows: [aws s3 ls, aws s3 cp rb s3://logs/]

  - id: infra-s3-recursive
    program: aws
    subcommand: s3 rm
    flags: --recursive
    unless: *dry
    message: This deletes everything under the prefix.
    instead: add --dryrun, and show the user the list
    examples:
      blocks: aws s3 rm s3://logs --recursive
      allows: [aws s3 rm s3://logs/a.txt, aws s3 rm s3://logs --recursive --dryrun]

  - id: infra-sql-drop
    program: &databases [psql, mysql, mariadb, sqlcmd, clickhouse-client]
    # At the start of a statement, so that a query which mentions it passes.
    args: &drop '(?im)(?:^|;|^-[a-z]+|^--[a-z]+=)\s*(?:drop\s+(?:database|schema|table)\b|truncate\s+\S)'
    message: &data This drops data for good.
    instead: &rename rename it (ALTER … RENAME TO), or take a dump and let the user drop it
    examples:
      blocks: [psql -c 'DROP DATABASE app', mysql -e 'use app; drop table users']
      allows: [psql -c 'SELECT 1', psql -c "SELECT * FROM log WHERE q = 'DROP TABLE a'"]

  - id: infra-sql-drop-input
    program: *databases
    stdin: *drop
    message: *data
    instead: *rename
    examples:
      blocks: echo 'DROP DATABASE app;' | psql
      allows: echo 'SELECT 1;' | psql

  - id: infra-flush
    program: [mysqladmin, redis-cli, valkey-cli, mongosh, mongo]
    args: '(?i)^(drop|flushall|flushdb)$|\.dropDatabase\('
    unless: {subcommand: [get, GET, set, SET]}
    message: *data
    instead: take a dump, and let the user drop it
    examples:
      blocks: [redis-cli FLUSHALL, mysqladmin drop app, mongosh --eval 'db.dropDatabase()']
      allows: [redis-cli ping, mysqladmin status]

  - id: infra-dropdb
    program: dropdb
    unless: *preview
    message: *data
    instead: *rename
    examples:
      blocks: dropdb app
      allows: createdb app
