# Every key is optional. Delete what your site does not need.
# Beside this file, replace or delete:
#   accounts.cfg   sacctmgr dump CLUSTER file=accounts.cfg
#   qos.txt        sacctmgr -P show qos > qos.txt
#   modules.txt    module -t avail > modules.txt 2>&1
#   motd           cp /etc/motd .
#   bin/           your own commands, as scripts

login: heron-login1
addresses: [heron.example.org]
accounts: [training]

storage:
  home: {path: /users/$USER, quota: 20G}
  scratch: {path: /work/$ACCOUNT/$USER, variable: WORK, quota: 2T, type: lustre}
  project: {path: /projects/$ACCOUNT, variable: PROJECT, quota: 500G}

network: {latency_ns: 1500, bandwidth_gb: 25}

modules:
  stand_for:
    GROMACS: {gmx_mpi: wave}

rules:
  - when: gpus and not account
    refuse: GPU jobs need an account. Add -A training.
  - when: gpus and not partition
    set: --partition=accel
