{ echo out; echo err >&2; } > >(sed 's/^/O: /' > o) 2> >(sed 's/^/E: /' > e); sleep 0.2; cat o e
exec 5>&1 > log; echo hidden; exec >&5 5>&-; echo shown; cat log
