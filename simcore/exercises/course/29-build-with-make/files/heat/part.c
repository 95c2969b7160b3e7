#include "{{ part }}.h"

void spread(double temperature[CELLS]) {
    for (int cell = 1; cell < CELLS - 1; cell++)
        temperature[cell] = (temperature[cell - 1] + temperature[cell + 1]) / 2;
}
