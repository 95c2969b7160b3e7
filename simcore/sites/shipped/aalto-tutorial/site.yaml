addresses: [triton.aalto.fi, code.triton.aalto.fi, kosh.aalto.fi]
motd: Welcome to a simulated cluster for Aalto Scientific Computing's tutorials.

storage:
  home: {path: /home/$USER, quota: 10G}
  scratch: {path: /scratch/work/$USER, variable: WRKDIR, quota: 200G, type: lustre}
  group: {path: /scratch/cs/project, quota: 1T, type: lustre}

data:
  /scratch/shareddata/teaching/gutenberg-fiction/Gutenberg-Fiction-first100.zip:
    https://users.aalto.fi/~darstr1/public/Gutenberg-Fiction-first100.zip
  /scratch/shareddata/teaching/Gutenberg-Fiction-first100.zip:
    https://users.aalto.fi/~darstr1/public/Gutenberg-Fiction-first100.zip

rules:
  - {when: gpus and not partition, set: --partition=gpu}

modules:
  stand_for: {scicomp-python-env: python}
