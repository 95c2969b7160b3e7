/* getopt with GNU's messages. Options may follow operands, which are moved behind them. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *optarg;
int optind = 1, opterr = 1, optopt = '?';

static char *cluster;                /* the letters still to come of a word such as -abc */
static int first_operand, operands; /* those that have been passed over */

struct call { int argc; char **argv; const char *letters; int is_quiet; };

#define COMPLAIN(call, format, ...) \
    (opterr && !(call)->is_quiet && fprintf(stderr, "%s: " format, (call)->argv[0], __VA_ARGS__))

static int is_operand(const char *word) { return word[0] != '-' || !word[1]; }

/* Moves the options that were read after the operands to before them. */
static void gather_operands(char **argv) {
    if (!operands || first_operand + operands > optind) first_operand = optind, operands = 0;
    for (; first_operand + operands < optind; first_operand++) {
        char *option = argv[first_operand + operands];
        memmove(argv + first_operand + 1, argv + first_operand, operands * sizeof *argv);
        argv[first_operand] = option;
    }
}

static int short_option(const struct call *call) {
    char letter = *cluster++;
    const char *known = letter == ':' ? NULL : strchr(call->letters, letter);
    if (known && known[1] == ':' && *cluster) optarg = cluster;
    if (optarg || !*cluster) cluster = NULL, optind++;
    if (!known) {
        COMPLAIN(call, "invalid option -- '%c'\n", optopt = letter);
        return optopt = letter, '?';
    }
    if (known[1] != ':' || known[2] == ':' || optarg) return letter;
    if (optind < call->argc) return optarg = call->argv[optind++], letter;
    COMPLAIN(call, "option requires an argument -- '%c'\n", letter);
    return optopt = letter, call->is_quiet ? ':' : '?';
}

/* The option that `name` spells or begins. NULL if there is none, or if there are several. */
static const struct option *match(const struct option *options, const char *name, int *count) {
    const struct option *found = NULL;
    size_t length = strcspn(name, "=");
    for (*count = 0; options->name; options++) {
        if (strncmp(options->name, name, length)) continue;
        if (!options->name[length]) return *count = 1, options;
        if (found && found->has_arg == options->has_arg && found->flag == options->flag &&
            found->val == options->val)
            continue;
        if (!(*count)++) found = options;
    }
    return *count == 1 ? found : NULL;
}

static int long_option(const struct call *call, const char *dashes, const struct option *options,
                       int *index) {
    char *word = call->argv[optind++], *name = word + strlen(dashes), *equals = strchr(name, '=');
    int count;
    const struct option *option = match(options, name, &count);
    if (!option) {
        if (!count) {
            COMPLAIN(call, "unrecognized option '%s'\n", word);
        } else if (COMPLAIN(call, "option '%s' is ambiguous; possibilities:", word)) {
            for (; options->name; options++)
                if (!strncmp(options->name, name, strcspn(name, "=")))
                    fprintf(stderr, " '%s%s'", dashes, options->name);
            fputc('\n', stderr);
        }
        return optopt = 0, '?';
    }
    if (equals && option->has_arg == no_argument) {
        COMPLAIN(call, "option '%s%s' doesn't allow an argument\n", dashes, option->name);
        return optopt = option->val, '?';
    }
    if (equals) {
        optarg = equals + 1;
    } else if (option->has_arg == required_argument) {
        if (optind == call->argc) {
            COMPLAIN(call, "option '%s%s' requires an argument\n", dashes, option->name);
            return optopt = option->val, call->is_quiet ? ':' : '?';
        }
        optarg = call->argv[optind++];
    }
    if (index) *index = option - options;
    if (!option->flag) return option->val;
    *option->flag = option->val;
    return 0;
}

static int parse(int argc, char **argv, const char *letters, const struct option *options,
                 int *index, int one_dash) {
    char order = *letters == '+' || *letters == '-' ? *letters++ : getenv("POSIXLY_CORRECT") ? '+' : 0;
    struct call call = {argc, argv, letters, *letters == ':'};
    optarg = NULL;
    if (!optind) optind = 1, cluster = NULL, operands = 0;
    if (cluster) return short_option(&call);
    gather_operands(argv);
    for (; !order && optind < argc && is_operand(argv[optind]); optind++) operands++;
    int is_end = optind < argc && !strcmp(argv[optind], "--");
    if (is_end || optind >= argc) {
        optind += is_end;
        gather_operands(argv);
        optind = first_operand, operands = 0;
        return -1;
    }
    char *word = argv[optind];
    if (is_operand(word)) return order == '+' ? -1 : (optarg = argv[optind++], 1);
    if (options && word[1] == '-') return long_option(&call, "--", options, index);
    if (options && one_dash) {
        int count;
        match(options, word + 1, &count);
        if (!strchr(letters, word[1]) || (word[2] && count))
            return long_option(&call, "-", options, index);
    }
    cluster = word + 1;
    return short_option(&call);
}

int getopt(int argc, char *const argv[], const char *letters) {
    return parse(argc, (char **)argv, letters, NULL, NULL, 0);
}

int getopt_long(int argc, char *const *argv, const char *letters, const struct option *options,
                int *index) {
    return parse(argc, (char **)argv, letters, options, index, 0);
}

int getopt_long_only(int argc, char *const *argv, const char *letters,
                     const struct option *options, int *index) {
    return parse(argc, (char **)argv, letters, options, index, 1);
}
