#include "{{ part }}.h"
#include "report.h"

int main(void) {
    double temperature[CELLS] = {100};
    for (int step = 0; step < 500; step++)
        spread(temperature);
    report(temperature[CELLS / 2]);
    return 0;
}
