#define CELLS {{ cells }}

void spread(double temperature[CELLS]);
