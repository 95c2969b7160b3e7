mkdir -p src/net include; touch src/main.c src/net/io.c include/a.h
cat > fakecc <<'END'
#!/bin/bash
while [ $# -gt 0 ]; do case $1 in -o) out=$2;; *.c) src=$1;; esac; shift; done
touch $out; [ -z "$src" ] || printf '%s: %s \\\n include/a.h\ninclude/a.h:\n' $out $src > ${out%.o}.d
END
chmod +x fakecc
cat > Makefile <<'END'
TARGET_EXEC := final
BUILD_DIR := ./build
SRC_DIRS := ./src
CC = ./fakecc
SRCS := $(shell find $(SRC_DIRS) -name '*.c' | sort)
OBJS := $(SRCS:%=$(BUILD_DIR)/%.o)
DEPS := $(OBJS:.o=.d)
INC_FLAGS := $(addprefix -I,$(sort $(shell find $(SRC_DIRS) -type d)))
CPPFLAGS := $(INC_FLAGS) -MMD -MP

$(BUILD_DIR)/$(TARGET_EXEC): $(OBJS)
	$(CC) $(OBJS) -o $@ $(LDFLAGS)

$(BUILD_DIR)/%.c.o: %.c
	mkdir -p $(dir $@)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

.PHONY: clean
clean:
	rm -r $(BUILD_DIR)
-include $(DEPS)
END
make; make; sleep 0.05; touch src/main.c; make; make clean all; make clean
