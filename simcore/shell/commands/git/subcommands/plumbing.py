"""The subcommands that scripts use: git ls-files, rev-parse, rev-list and cat-file."""

from simcore.shell.commands.git.history import (
    divide,
    is_ancestor,
    ref_named,
    require_commit,
    resolve,
    unknown,
)
from simcore.shell.commands.git.matching import Pathspec, quoted, relative
from simcore.shell.commands.git.session import Session, at_most, number_of
from simcore.shell.commands.git.storage.basics import (
    SUBMODULE,
    TREE,
    Entry,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.refs import short_name
from simcore.shell.commands.git.subcommands.log import CHOOSING, Walk, parse_counted
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.text import decode


def ls_files(git: Session) -> None:
    args = git.parse("[OPTION]... [PATH]...", """
        -s --stage  also show modes and hashes
        -m --modified  only files that have changed
        -d --deleted  only files that are gone
        -c --cached  the tracked files, which is the usual
        -o --others  the untracked files
        -i --ignored  with -o and --exclude-standard, only those that are ignored
        --error-unmatch  fail for a path that is not tracked
        --exclude-standard  leave out those that are ignored
    """)  # fmt: skip
    tree, paths = Worktree(git), Pathspec(git, args.operands + (git.paths or []) or ["."])
    entries = tree.index.entries
    names = [*entries]
    if "others" in args:
        untracked, ignored = tree.strays("exclude-standard" not in args)
        names = untracked + ignored * ("exclude-standard" not in args)
        names = tree.strays(True).ignored if "ignored" in args else names
        names += entries if "cached" in args else ()
    elif "ignored" in args:
        raise unsupported("--ignored without --others")
    elif "modified" in args or "deleted" in args:
        names = [
            p
            for p in names
            if p not in tree.listing or ("modified" in args and tree.listing[p] != entries[p])
        ]
    for path in paths.select(names):
        git.proc.charge(5)
        details = (
            f"{entries[path].mode:o} {entries[path].sha} 0\t"
            if "stage" in args and path in entries
            else ""
        )
        git.out(details + quoted(git, relative(git, path)))
    if "error-unmatch" in args and paths.unused:
        git.err(f"error: pathspec '{paths.unused[0]}' did not match any file(s) known to git")
        raise GitError("Did you forget to 'git add'?")


def rev_parse(git: Session) -> None:
    args = git.parse("[OPTION]... [REVISION]...", """
        --short[=DIGITS]  shorten the hashes
        --abbrev-ref  print the names of branches, and not hashes
        --verify  fail unless there is exactly one valid revision
        -q --quiet  with --verify, fail in silence
        --show-toplevel  print the working tree's folder
        --show-prefix  print the current folder within it
        --git-dir  print the repository's folder
        --is-inside-work-tree  print true or false
        --is-bare-repository  print true or false
    """)  # fmt: skip
    repo = git.repo
    facts = {
        "show-toplevel": repo.top,
        "show-prefix": git.prefix,
        "git-dir": {repo.top: ".git", repo.folder: "."}.get(git.cwd, repo.folder),
        "is-inside-work-tree": str(bool(repo.top)).lower(),
        "is-bare-repository": str(git.is_on("core.bare")).lower(),
    }
    git.out(*(facts[key] for key, _ in args.options if key in facts))
    shas = [resolve(git, word) for word in args.operands]
    if ("verify" in args or "short" in args) and not (len(shas) == 1 and shas[0]):
        raise GitError("") if git.is_quiet else fatal("Needed a single revision")
    for word, sha in zip(args.operands, shas, strict=True):
        if not sha:
            git.err(str(unknown(word)))
            git.out(word)
            raise GitError("", 128)
        if "abbrev-ref" in args:
            ref = ref_named(git, word)
            git.out(*[short_name(git.refs.target(ref) or ref)] if ref else [])
        elif digits := args.get("short"):
            git.out(sha[: max(number_of(digits), 4)])
        else:
            git.out(git.objects.short(sha) if "short" in args else sha)


def rev_list(git: Session) -> None:
    args = parse_counted(
        git, "[OPTION]... COMMIT... [PATH]...", f"{CHOOSING}--count  only count them"
    )
    at_most(git, args.operands, len(args.operands), int("all" not in args))
    commits = Walk(git, args).plain()
    if "count" in args:
        git.out(str(sum(1 for _ in commits)))
    else:
        git.stream(commits, lambda item, _: f"{item[0]}\n")


def _tree_line(git: Session, name: str, entry: Entry) -> str:
    kind = {TREE: "tree", SUBMODULE: "commit"}.get(entry.mode, "blob")
    return f"{entry.mode:06o} {kind} {entry.sha}\t{quoted(git, name)}"


def ls_tree(git: Session) -> None:
    args = git.parse("[OPTION]... COMMIT", "-r  go into folders\n--name-only  only the names")
    if args.operands[1:] or git.paths or git.prefix:
        raise unsupported("'git ls-tree' for part of a commit")
    at_most(git, args.operands, 1, 1)
    sha = require_commit(git, args.operands[0], "Not a valid object name {}")
    tree = git.objects.commit(sha).tree
    entries = git.objects.files(sha) if "r" in args else git.objects.tree(tree)
    git.proc.charge(5 * len(entries))
    for name in sorted(entries) if "r" in args else entries:
        git.out(quoted(git, name) if "name-only" in args else _tree_line(git, name, entries[name]))


def merge_base(git: Session) -> int:
    args = git.parse(
        "COMMIT COMMIT", "--is-ancestor  only tell whether the first led to the second"
    )
    at_most(git, args.operands, 2, 2)
    one, other = (require_commit(git, w, "Not a valid object name {}") for w in args.operands)
    if "is-ancestor" in args:
        return int(not is_ancestor(git, one, other))
    git.out(*filter(None, [base := divide(git, [one], [other]).base]))
    return int(not base)


def cat_file(git: Session) -> None:
    args = git.parse("-t | -s | -p OBJECT", "-t  its type\n-s  its size\n-p  its content")
    at_most(git, args.options, 1, 1)
    at_most(git, args.operands, 1, 1)
    if not (sha := resolve(git, args.operands[0])):
        raise fatal(f"Not a valid object name {args.operands[0]}")
    kind, data = git.objects[sha]
    if "p" not in args:
        git.out(kind if "t" in args else str(len(data)))
    elif kind == "tree":
        git.out(*(_tree_line(git, *item) for item in git.objects.tree(sha).items()))
    else:
        git.effects.output.append((1, decode(data)))
