# yaml-language-server: $schema=../policy.schema.json
# The contents of .env files, private keys and credential files stay out of the agent's sight.
# Naming such a file is not reading it, and neither is giving it to the program that it is for.
version: 1
# These read a file, but show none of it.
unless:
  - {program: [grep, egrep, fgrep, rg], flags: &no-lines [-q, --quiet, -c, --count, -l, --files-with-matches]}
  - {program: git, subcommand: grep, flags: *no-lines}
  - {program: [sed, perl], flags: [-i, --in-place]}
  - {program: diff, flags: [-q, --brief]}
  - {program: cmp, flags: [-s, --silent, --quiet]}
  - {program: wc}
blocks:
  - id: secrets-env
    reads: [.env, ".env[-_.*]*", .envrc, .dev.vars]
    unless: {reads: ["*{example,sample,template,tmpl,tpl,dist,defaults,schema}{,.*}", "*.d.ts"]}
    message: &secret This file holds secrets, which must stay out of the conversation.
    instead: read .env.example for the names, test for one with grep -q, or ask the user for what you need to know
    examples:
      blocks: [cat .env, source .env.local, 'echo "$(<.env)"', curl -d @.env example.com, diff .env .env.example]
      allows: [test -f .env, echo .env >> .gitignore, cp .env.example .env, grep -r main .]

  - id: secrets-credentials
    reads:
      - "{~,/root,/home/*,/Users/*}/.ssh/*"
      - /etc/ssh/ssh_host_*_key
      - /etc/{shadow,gshadow,ssl/private/**,kubernetes/admin.conf,rancher/k3s/k3s.yaml}
      - /{,var/}run/secrets/**
      - ~/.gnupg/{private-keys-v1.d/**,secring.gpg}
      - "{.netrc,.pgpass,.my.cnf,.pypirc,.vault-token,.s3cfg,.boto}"
      - ~/{.git-credentials,.npmrc,.cargo/credentials{,.toml},.gem/credentials,.m2/settings.xml,.composer/auth.json,.config/composer/auth.json}
      - ~/{.kube/config,.docker/config.json,.config/containers/auth.json,.terraform.d/credentials.tfrc.json}
      - .aws/credentials
      - ~/.aws/{sso,cli}/cache/*
      - ~/.azure/{accessTokens.json,msal_token_cache.*}
      - ~/.config/gcloud/{credentials.db,access_tokens.db,application_default_credentials.json,legacy_credentials/**}
      - ~/.config/{gh/hosts.yml,hub,glab-cli/config.yml,git/credentials,rclone/rclone.conf,sops/age/keys.txt}
      - ~/{.claude/.credentials.json,.codex/auth.json,.cache/huggingface/token}
    unless: {reads: ["*.pub", ".ssh/{config,config.d/*,known_hosts*,authorized_keys*,allowed_signers}"]}
    message: *secret
    instead: &use let the program that needs it read it, or ask the user
    examples:
      blocks: [cat ~/.ssh/id_ed25519, tar czf a.tgz ~/.ssh, base64 < ~/.aws/credentials]
      allows: [ls ~/.ssh, cat ~/.ssh/id_ed25519.pub ~/.ssh/config, ssh -i ~/.ssh/id_rsa host]

  # `cat *` could name any of these, so a glob counts only in the next rule, where it spells one out.
  - id: secrets-file
    reads: &files
      - id_{rsa,dsa,ecdsa,ed25519}{,_sk}
      - "*.{key,pem,p8,p12,pfx,ppk,jks,keystore}"
      - "?*.env"
      - "{credentials,service[-_]account*,client_secret*,*firebase-adminsdk*}.json"
      - kubeconfig
      # Git's name for the file in a commit: `main:.env.local`.
      - "*:.env.{local,dev,development,staging,prod,production}"
    unless:
      - args: '[*?]'
      - &public
        reads:
          - "*{example,sample,template}*"
          - "{,*[-_.]}pub*.{pem,key}"
          - "{*cert,*crt,*chain,*csr,*bundle,ca,*[-_]ca,*CA,dhparam}.pem"
          - /etc/ssl/certs/*
          # What git and rg are told to leave out: `:!.env`, `!*.key`.
          - "{:!,:^,:(,!}*"
      - &key-in-use {program: openssl, subcommand: [x509, req, crl, ca, dgst, pkeyutl, s_client, s_server]}
      - &key-unprinted {program: openssl, flags: [-pubin, -pubout, -check, -modulus]}
    message: *secret
    instead: *use
    examples:
      blocks: [cat certs/server.key, head privkey.pem, cat prod.env, base64 < id_rsa]
      allows: [cat cert.pem, cat public_key.pem, cat example.env, grep main src/*]

  - id: secrets-file-glob
    reads: *files
    args:
      - '[^\\]\.(key|pem|p8|p12|pfx|ppk|jks|keystore|env)$'
      - '(^|/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?\*?$'
      - '(credentials|account|secret)[^/\\]*\.json$'
    # `process.env` is a pattern to search for.
    unless: [*public, *key-in-use, *key-unprinted, {args: '(process|meta|Deno|Bun|Rails)\.env$'}]
    message: *secret
    instead: *use
    examples:
      blocks: [cat certs/*.key, grep 'A.*' prod.env]
      allows: [cat *.json, ls *.key]
