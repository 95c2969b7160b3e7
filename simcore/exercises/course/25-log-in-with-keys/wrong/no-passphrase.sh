# must miss: key
ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519 -N ''
ssh-copy-id {{ user }}@hpc.example.org
yes
{{ password }}
eval "$(ssh-agent)"; ssh-add; ssh {{ user }}@hpc.example.org true
