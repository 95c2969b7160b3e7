#include <stdio.h>

#include <__gnu_compatible>
#include <stdexcept>

void __throw_bad_index(const char *format, size_t index, size_t size) {
    char message[160];
    snprintf(message, sizeof message, format, index, size);
    throw std::out_of_range(message);
}
