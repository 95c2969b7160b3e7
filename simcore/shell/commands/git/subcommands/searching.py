"""git grep, blame, shortlog and describe."""

import re
from collections import defaultdict
from functools import partial

from simcore.shell.commands.git.comparing import line_changes, lines_in
from simcore.shell.commands.git.history import (
    ancestry,
    divide,
    newest_first,
    require_commit,
    split_operands,
)
from simcore.shell.commands.git.matching import Pathspec, quoted, relative, searcher, within_tree
from simcore.shell.commands.git.pretty import date_text
from simcore.shell.commands.git.session import Session, at_most, number_of
from simcore.shell.commands.git.storage.basics import fatal, unsupported
from simcore.shell.commands.git.subcommands.log import Walk
from simcore.shell.commands.git.worktree import Worktree, is_binary

_TAGS = "refs/tags/"


def grep(git: Session) -> int:
    args = git.parse("[OPTION]... PATTERN [PATH]...", """
        -n --line-number  number the lines
        -i --ignore-case  capitals and small letters are the same
        -E --extended-regexp  the pattern is an extended one
        -w --word-regexp  only whole words match
        -v --invert-match  the lines that do not match
        -l --files-with-matches  only name the files
        -c --count  only count the lines
    """)  # fmt: skip
    if not args.operands:
        raise fatal("no pattern given")
    revisions, words = split_operands(git, args.operands[1:])
    if revisions:
        raise unsupported("'git grep' in a commit")
    tree, paths = Worktree(git), Pathspec(git, words or ["."])
    pattern, is_extended = args.operands[0], "extended-regexp" in args
    if "word-regexp" in args:
        pattern = rf"\b({pattern})\b" if is_extended else rf"\b\({pattern}\)\b"
    is_found = searcher(git, pattern, is_extended, "ignore-case" in args)
    wanted = "invert-match" not in args

    def search(path: str) -> str:
        data, name = tree.content(path), quoted(git, relative(git, path))
        lines = (line.removesuffix("\n") for line in lines_in(data, git.proc.charge))
        if not (hits := [(n, line) for n, line in enumerate(lines, 1) if is_found(line) == wanted]):
            return ""
        if "files-with-matches" in args or "count" in args:
            return f"{name}\n" if "files-with-matches" in args else f"{name}:{len(hits)}\n"
        if is_binary(data):
            return f"Binary file {name} matches\n"
        return "".join(f"{name}:{f'{n}:' * ('line-number' in args)}{line}\n" for n, line in hits)

    found = [git.kept(f"grep {p}", partial(search, p)) for p in paths.select(tree.index.entries)]
    git.stream(found, lambda text, _: text)
    return int(not any(found))


def _origins(git: Session, old: bytes, new: bytes) -> str:
    """For each new line, its number among the old ones, or -1."""
    a, b = lines_in(old, git.proc.charge), lines_in(new, git.proc.charge)
    places, at = list[int](), 0
    for change in line_changes(a, b, git.proc.charge):
        places += [*range(at, change.old.start), *[-1] * len(change.new)]
        at = change.old.stop
    return " ".join(map(str, [*places, *range(at, len(a))]))


def blame(git: Session) -> None:
    args = git.parse("[OPTION]... FILE", "-L FIRST,LAST  only these lines\n-s  no authors or dates")
    words = args.operands + (git.paths or [])
    at_most(git, words, 1, 1)
    tree, path, objects = Worktree(git), within_tree(git, words[0]), git.objects
    if not (sha := git.head) or not (entry := tree.committed.get(path)):
        raise fatal(f"no such path '{path}' in HEAD")
    if tree.entry(path) != entry:
        raise unsupported("'git blame' for a file with changes that are not committed")
    lines = lines_in(objects[entry.sha].data, git.proc.charge)
    unexplained, blamed = {n: n for n in range(len(lines))}, dict[int, str]()
    while unexplained:
        git.proc.charge(len(unexplained))
        parents = ancestry(git, sha)[1]
        if parents[1:]:
            raise unsupported("'git blame' through a merge")
        before, after = objects.files(parents[0] if parents else None), objects.files(sha)
        older = before.get(path)
        if parents and not older and before.keys() - after.keys():
            raise unsupported("'git blame' for a file that may have been renamed")
        if older != after[path]:
            texts = objects[older.sha].data if older else b"", objects[after[path].sha].data
            places = [*map(int, git.kept(f"blame {sha}", partial(_origins, git, *texts)).split())]
            blamed |= {line: sha for line, at in unexplained.items() if places[at] < 0}
            unexplained = {line: places[at] for line, at in unexplained.items() if places[at] >= 0}
        sha = parents[0] if parents else ""
    if not (
        span := re.fullmatch(r"([1-9][0-9]{0,8})(?:,(\+?)([0-9]{0,9}))?", args.get("L") or "1")
    ):
        raise unsupported(f"the range '{args['L']}'")
    first = int(span[1]) - 1
    numbers = range(len(lines))[first : int(span[3]) + first * bool(span[2]) if span[3] else None]
    authors = {sha: objects.commit(sha).author for sha in {blamed[n] for n in numbers}}
    names = {sha: author.who.partition(" <")[0] for sha, author in authors.items()}
    width, digits = max(map(len, names.values()), default=0), len(str(numbers.stop))

    def render(number: int, _: bool) -> str:
        sha = blamed[number]
        label = (sha if ancestry(git, sha)[1] else f"^{sha}")[: len(objects.short(sha)) + 1]
        when, text = date_text(git, authors[sha], "iso"), lines[number].removesuffix("\n")
        who = f"({names[sha]:{width}} {when} " * ("s" not in args)
        return f"{label} {who}{number + 1:{digits}}) {text}\n"

    git.stream(numbers, render)


def shortlog(git: Session) -> None:
    args = git.parse("[OPTION]... [COMMIT]... [PATH]...", """
        -s --summary  only count each author's commits
        -n --numbered  the author with the most comes first
        -e --email  show the addresses
        --all  start from every branch and tag
        --no-merges  leave out merges
    """)  # fmt: skip
    if not (args.operands or "all" in args or git.proc.isatty(0)):
        raise unsupported("a log on the input of 'git shortlog'; name a commit, such as HEAD")

    def look(sha: str) -> str:
        commit = git.objects.commit(sha)
        return f"{commit.author.who}\n{commit.subject}"

    subjects = defaultdict(list)
    for sha, _margin in Walk(git, args).plain():
        who, _, subject = git.kept(f"by {sha}", partial(look, sha)).partition("\n")
        subjects[who if "email" in args else who.partition(" <")[0]].append(subject)
    for who in sorted(subjects, key=lambda who: (-len(subjects[who]) * ("numbered" in args), who)):
        if "summary" in args:
            git.out(f"{len(subjects[who]):6}\t{who}")
        else:
            git.out(
                f"{who} ({len(subjects[who])}):", *(f"      {s}" for s in subjects[who][::-1]), ""
            )


def describe(git: Session) -> None:
    args = git.parse("[OPTION]... [COMMIT]", """
        --tags  use tags without a message too
        --always  with no tag, print the commit's hash
        --abbrev=DIGITS  how much of the hash to show; with 0, only the tag
        --dirty  add -dirty if there are changes
    """)  # fmt: skip
    at_most(git, args.operands, 1)
    tip = require_commit(git, [*args.operands, "HEAD"][0], "Not a valid object name {}")
    tags = [(git.objects.peel(sha), sha, ref) for ref, sha in git.refs.under(_TAGS).items()]
    tags.sort(key=lambda tag: tag[0] == tag[1])
    usable = [tag for tag in tags if tag[0] != tag[1] or "tags" in args]
    names = {commit: ref.removeprefix(_TAGS) for commit, _, ref in reversed(usable)}
    history = newest_first(git, [tip], lambda sha: ancestry(git, sha)[1])
    nearest, text = next((sha for sha in history if sha in names), None), git.objects.short(tip)
    if nearest:
        distance = len(divide(git, [tip], [nearest]).left)
        digits = number_of(args.get("abbrev") or str(len(text)))
        text = names[nearest] + f"-{distance}-g{tip[: max(digits, 4)]}" * bool(distance and digits)
    elif "always" not in args:
        raise fatal(
            "No names found, cannot describe anything."
            if not tags
            else f"No tags can describe '{tip}'.\nTry --always, or create some tags."
            if len(usable) == len(tags)
            else f"No annotated tags can describe '{tip}'.\n"
            "However, there were unannotated tags: try --tags."
        )
    if "dirty" in args:
        text += "-dirty" * ((tree := Worktree(git)).listing != tree.committed)
    git.out(text)
