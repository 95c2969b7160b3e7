# must miss: key
ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519 -N 'low tide'
cp .ssh/id_ed25519.pub .ssh/authorized_keys; scp -r .ssh {{ user }}@hpc.example.org:
yes
{{ password }}
ssh {{ user }}@hpc.example.org true
low tide
