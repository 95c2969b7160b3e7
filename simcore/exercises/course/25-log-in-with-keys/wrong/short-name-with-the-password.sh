# must miss: alias
ssh -o HostName=hpc.example.org {{ user }}@{{ alias }} true
yes
{{ password }}
