# must miss: tidy
rm -r survey; mkdir -p survey/data; touch survey/data/day{1..{{ days }}}.csv
