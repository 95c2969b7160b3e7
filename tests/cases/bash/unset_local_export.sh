export E=1; f() { local E; echo "[$E]"; E=2; printenv E; }; f; printenv E
