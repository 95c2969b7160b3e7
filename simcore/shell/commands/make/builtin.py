"""The variables and rules that make knows without a makefile."""

from typing import Final

from simcore.shell.commands.make.database import NOWHERE, Database, Recipe, Rule

VARIABLES: Final = {
    "AR": "ar", "ARFLAGS": "rv", "AS": "as", "CC": "cc", "CXX": "g++", "CPP": "$(CC) -E",
    "FC": "f77", "F77": "$(FC)", "LD": "ld", "LEX": "lex", "YACC": "yacc", "RM": "rm -f",
    "OUTPUT_OPTION": "-o $@",
    "COMPILE.c": "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c",
    "COMPILE.cc": "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c",
    "COMPILE.cpp": "$(COMPILE.cc)",
    "COMPILE.C": "$(COMPILE.cc)",
    "COMPILE.f": "$(FC) $(FFLAGS) $(TARGET_ARCH) -c",
    "LINK.o": "$(CC) $(LDFLAGS) $(TARGET_ARCH)",
    "LINK.c": "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)",
    "LINK.cc": "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)",
    "LINK.cpp": "$(LINK.cc)",
    "LINK.C": "$(LINK.cc)",
    "LINK.f": "$(FC) $(FFLAGS) $(LDFLAGS) $(TARGET_ARCH)",
}  # fmt: skip
SUFFIXES: Final = """.out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .ym .yl .s .S .mod .sym .def
    .h .info .dvi .tex .texinfo .texi .txinfo .w .ch .web .sh .elc .el""".split()  # noqa: SIM905

_COMPILED: Final = (".c", ".cc", ".C", ".cpp", ".f")
_SUFFIX_RULES: Final = {
    **{s: (f"$(LINK{s}) $^ $(LOADLIBES) $(LDLIBS) -o $@",) for s in (".o", *_COMPILED)},
    **{f"{s}.o": (f"$(COMPILE{s}) $(OUTPUT_OPTION) $<",) for s in _COMPILED},
    ".sh": ("cat $< >$@ ", "chmod a+x $@"),
}


def add_suffix_rules(database: Database, with_builtin: bool) -> None:
    """Turn each rule such as `.c.o:` into a pattern rule, after those of the makefiles."""
    suffixes = database.special.get(".SUFFIXES", {})
    taken = {(rule.targets, rule.prerequisites) for rule in database.pattern_rules}
    for source in suffixes:
        # This keeps rules that match anything from being tried on such a file.
        database.pattern_rules.append(Rule(targets=(f"%{source}",)))
        for target in ("", *suffixes):
            name, shape = source + target, ((f"%{target}",), (f"%{source}",))
            recipe = database.rules[name][0].recipe if name in database.rules else None
            if not recipe and with_builtin and name in _SUFFIX_RULES:
                recipe = Recipe(NOWHERE, _SUFFIX_RULES[name])
            if recipe and shape not in taken:
                database.pattern_rules.append(Rule(shape[1], recipe=recipe, targets=shape[0]))
