#include <stdio.h>
#include "report.h"

void report(double middle) {
    printf("The middle of the {{ part }} is at %.1f degrees.\n", middle);
}
