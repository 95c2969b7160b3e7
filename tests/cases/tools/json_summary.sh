echo '{"jobs":[{"id":1,"state":"RUNNING","cpus":4},{"id":2,"state":"PENDING","cpus":8},{"id":3,"state":"RUNNING","cpus":2}]}' > q.json
jq -r '.jobs[] | select(.state=="RUNNING") | "\(.id) \(.cpus)"' q.json
jq '[.jobs[].cpus] | add' < q.json; jq -c --arg s PENDING '.jobs | map(select(.state==$s))' q.json
jq '.jobs[0]' q.json
