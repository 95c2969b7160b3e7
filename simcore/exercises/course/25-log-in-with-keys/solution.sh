ssh {{ user }}@hpc.example.org
yes
{{ password }}
exit
ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519 -N 'low tide'
ssh-copy-id {{ user }}@hpc.example.org
{{ password }}
ssh {{ user }}@hpc.example.org true
low tide
eval "$(ssh-agent)"; ssh-add
low tide
printf 'Host {{ alias }}\n HostName hpc.example.org\n User {{ user }}\n' > ~/.ssh/config
ssh {{ alias }} hostname
