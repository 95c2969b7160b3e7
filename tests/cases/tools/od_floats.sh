printf '\0\0\x80\x3f\xcd\xcc\xcc\x3d\x18\x2d\x44\x54\xfb\x21\x09\x40\0\0\0\0\0\0\0\0' > f; od -A n -t f8 f; od -t f4 f; od -A d -j 4 -N 4 -t x1 f; xxd -s 8 -l 4 f
