mkdir -p survey/notes/old && cd survey
awk -v names="{{ join(stations, ' ') }}" 'BEGIN {
  split(names, station); split("sun rain cloud {{ word }}", sky)
  for (n = 0; n < 40 * {{ days }}; n++) {
    gap = n % 5 == 0 && n < 5 * {{ gaps }}
    name = station[gap ? (n % 15 < 10 ? 1 : 3) : (n % 7 < 3 ? 2 : n % 4 + 1)]
    file = "day" (n % {{ days }} + 1) ".csv"
    print name "," (gap ? "missing" : n * {{ step }} % 23) "," sky[n % 11 % 4 + 1] > file
  }
}'
echo 'Each line holds a station, its temperature and its weather.' > notes/README
touch upload.tmp retry.tmp notes/old/draft.tmp
