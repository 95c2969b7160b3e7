mkdir src; touch src/a.cpp src/b.cpp main.cpp
cat > Makefile <<'END'
CXX := @echo g++
AR := echo ar
CXXFLAGS := -std=c++17
OBJDIR := obj
vpath %.cpp src
LIBOBJ := $(addprefix $(OBJDIR)/,a.o b.o)
all: main
main: $(OBJDIR)/main.o libx.a
	$(LINK.cpp) $^ $(LDLIBS) -o $@; touch $@
libx.a: $(LIBOBJ)
	$(AR) $(ARFLAGS) $@ $?; touch $@
$(OBJDIR)/%.o: %.cpp | $(OBJDIR)
	$(COMPILE.cpp) $(OUTPUT_OPTION) $<; touch $@
$(OBJDIR): ; @mkdir -p $@
distclean: clean ; $(RM) -r $(OBJDIR)
clean: ; $(RM) main *.a
END
make; sleep 0.05; touch src/b.cpp; make; make -q; echo $?; make distclean; ls
