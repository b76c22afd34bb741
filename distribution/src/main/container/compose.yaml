# Three replicas of QM1 on one host. Make replica.key beside this file first: see docs/deployment.md.

x-replica: &replica
  image: postern:0.2.0
  pull_policy: never
  command:
    - start
    - --name=QM1
    - --data=/var/lib/postern/QM1
    - --bind=0.0.0.0
    - --http-port=9414
    - --replicas=mq1:1414,mq2:1414,mq3:1414
    - --replica-key=/run/secrets/replica-key
  secrets: [replica-key]
  read_only: true
  # Netty unpacks its native library there.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  stop_grace_period: 2m

services:
  mq1:
    <<: *replica
    volumes: ["mq1:/var/lib/postern"]
  mq2:
    <<: *replica
    volumes: ["mq2:/var/lib/postern"]
  mq3:
    <<: *replica
    volumes: ["mq3:/var/lib/postern"]

volumes:
  mq1:
  mq2:
  mq3:

secrets:
  replica-key:
    file: replica.key
