"""git branch and git tag."""

import re
from collections.abc import Callable
from typing import Final

from simcore.shell.commands.git.history import (
    is_ancestor,
    lead_and_lag,
    ref_named,
    require_commit,
    upstream_of,
)
from simcore.shell.commands.git.recording import edited, identity, tidied
from simcore.shell.commands.git.remotes import follow
from simcore.shell.commands.git.session import Session, at_most, number_of
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    REMOTES,
    TAGS,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.objects import Tag
from simcore.shell.commands.git.storage.refs import is_valid, short_name
from simcore.shell.commands.git.subcommands.status import detachment, divergence
from simcore.shell.commands.support.ordering import version_key
from simcore.shell.options import Args
from simcore.shell.patterns import matches

_CHOOSING: Final = """
    --merged[=COMMIT]  list those that the commit, or HEAD, has merged
    --no-merged[=COMMIT]  list the others
    --contains[=COMMIT]  list those that have passed the commit
    --points-at[=COMMIT]  list those that are at it
    --sort=KEY  by refname, v:refname or committerdate; with - before it, the other way round
    --format=FORMAT  print this for each, with %(refname:short), %(objectname:short) or %(subject)
"""
_TESTS: Final[dict[str, Callable[[Session, str, str], bool]]] = {
    "merged": is_ancestor,
    "no-merged": lambda git, tip, other: not is_ancestor(git, tip, other),
    "contains": lambda git, tip, other: is_ancestor(git, other, tip),
    "points-at": lambda _, tip, other: tip == other,
}


def check_new_branch(git: Session, name: str, replaces: bool) -> None:
    if not is_valid(name) or name == "HEAD":
        raise fatal(f"'{name}' is not a valid branch name")
    if git.refs.get(HEADS + name) and not replaces:
        raise fatal(f"a branch named '{name}' already exists")


def follow_start(git: Session, args: Args, name: str, start: str) -> list[str]:
    """A branch that starts from a remote's branch follows it."""
    ref = ref_named(git, start) or ""
    kinds = (REMOTES, HEADS) if "track" in args else () if "no-track" in args else (REMOTES,)
    return [follow(git, name, git.refs.target(ref) or ref)] if ref.startswith(kinds) else []


def _matching(git: Session, kind: str, args: Args) -> dict[str, str]:
    """The refs that the options of _CHOOSING and the operands choose, in order."""
    refs, patterns = git.refs.under(kind), args.operands
    if test := args.last_of(*_TESTS):
        word, patterns = [*patterns, "HEAD"][0], patterns[1:]
        word = args[test] or word
        other = require_commit(git, word, "malformed object name {}")
        refs = {r: s for r, s in refs.items() if _TESTS[test](git, git.objects.peel(s), other)}
    git.proc.charge(len(refs) * (20 + sum(map(len, patterns))))
    names = [ref for ref in refs if any(matches(p, short_name(ref)) for p in patterns or ["*"])]
    order = args.get("sort") or "refname"
    if (key := order.removeprefix("-")) in ("v:refname", "version:refname"):
        names.sort(key=version_key, reverse=key != order)
    elif key in ("committerdate", "creatordate"):
        names.sort(key=lambda ref: _made_at(git, refs[ref]), reverse=key != order)
    elif key != "refname":
        raise unsupported(f"--sort={order}")
    return {ref: refs[ref] for ref in (names[::-1] if order == "-refname" else names)}


def _formatted(git: Session, form: str, ref: str, sha: str) -> str:
    def field(found: re.Match[str]) -> str:
        git.proc.charge(20)
        match found[1]:
            case "refname" | "refname:short":
                return short_name(ref) if ":" in found[1] else ref
            case "objectname" | "objectname:short":
                return git.objects.short(sha) if ":" in found[1] else sha
            case "upstream:short":
                return short_name(upstream_of(git, short_name(ref)) or "")
            case "HEAD":
                return "*" if ref == git.refs.target("HEAD") else " "
            case "subject" | "contents:subject":
                return _message_of(git, sha).partition("\n")[0]
        raise unsupported(f"the field '{found[0]}'")

    return re.sub(r"%\(([^)]*)\)", field, form)


def _message_of(git: Session, sha: str) -> str:
    is_tag = git.objects[sha].kind == "tag"
    return (git.objects.tag(sha) if is_tag else git.objects.commit(sha)).message


def _made_at(git: Session, sha: str) -> int:
    is_tag = git.objects[sha].kind == "tag"
    return (git.objects.tag(sha).tagger if is_tag else git.objects.commit(sha).committer).time


def _list_branches(git: Session, args: Args) -> None:
    refs, current = dict[str, str](), git.refs.target("HEAD") or "HEAD"
    if "remotes" not in args:
        refs |= {"HEAD": git.head} if git.head and current == "HEAD" else {}
        refs |= _matching(git, HEADS, args)
    if "remotes" in args or "all" in args:
        refs |= _matching(git, REMOTES, args)
    if "format" in args:
        git.out(*(_formatted(git, args["format"], *item) for item in refs.items()))
        return
    names = {
        ref: "remotes/" * ("all" in args and ref.startswith(REMOTES)) + short_name(ref)
        for ref in refs
    }
    if "HEAD" in names:
        names["HEAD"] = f"({detachment(git) or 'no branch'})"
    detail = len(args.all("verbose"))
    width = max(map(len, names.values()), default=0) * bool(detail)
    for ref, sha in refs.items():
        colour = "green" if ref == current else "red" * ref.startswith(REMOTES)
        line = f"{'*' if ref == current else ' '} {git.paint(colour, names[ref].ljust(width))}"
        if target := git.refs.target(ref):
            line += f" -> {short_name(target)}"
        elif detail:
            standing = lead_and_lag(git, names[ref])
            note = (
                ": ".join(filter(None, [standing[0] * (detail > 1), divergence(*standing[1:])]))
                if standing
                else ""
            )
            line += f" {git.objects.short(sha)} {f'[{note}] ' * bool(note)}"
            line += git.objects.commit(sha).subject
        git.out(line)


def _delete_branch(git: Session, name: str, args: Args) -> None:
    ref, kind = (
        (REMOTES + name, "remote-tracking branch")
        if "remotes" in args
        else (HEADS + name, "branch")
    )
    if not (sha := git.refs.get(ref)):
        raise GitError(f"error: {kind} '{name}' not found.")
    if ref == git.refs.target("HEAD") and git.repo.top:
        raise GitError(f"error: Cannot delete branch '{name}' checked out at '{git.repo.top}'")
    keeper = git.refs.get(upstream_of(git, name) or "HEAD") or git.head
    is_forced = args.last_of("D", "force", "remotes")
    if not (is_forced or (keeper and is_ancestor(git, sha, keeper))):
        raise GitError(
            f"error: The branch '{name}' is not fully merged.\n"
            f"If you are sure you want to delete it, run 'git branch -D {name}'."
        )
    git.repo.set_ref(ref, None)
    with git.configuring() as config:
        config.move_section(f"branch.{name}", None)
    git.tell(f"Deleted {kind} {name} (was {git.objects.short(sha)}).")


def _rename_branch(git: Session, old: str, new: str, replaces: bool) -> None:
    sha, is_current = git.refs.get(HEADS + old), old == git.refs.branch
    if not (sha or is_current):
        raise fatal(f"No branch named '{old}'.")
    check_new_branch(git, new, replaces or old == new)
    if not is_current:
        _spare_current(git, new)
    git.repo.set_ref(HEADS + old, None)
    git.repo.set_ref(HEADS + new, sha)
    if is_current:
        git.repo.set_ref("HEAD", f"ref: {HEADS}{new}")
    with git.configuring() as config:
        config.move_section(f"branch.{old}", f"branch.{new}")


def _spare_current(git: Session, name: str) -> None:
    if name == git.refs.branch and git.repo.top and git.head:
        raise fatal(f"cannot force update the branch '{name}' checked out at '{git.repo.top}'")


def _set_upstream(git: Session, name: str, upstream: str | None) -> None:
    if not git.refs.get(HEADS + name):
        raise fatal(f"branch '{name}' does not exist")
    if upstream is None:
        if not upstream_of(git, name):
            raise fatal(f"Branch '{name}' has no upstream information")
        with git.configuring() as config:
            config.move_section(f"branch.{name}", None)
    elif ref := ref_named(git, upstream):
        git.tell(follow(git, name, ref))
    else:
        raise fatal(f"the requested upstream branch '{upstream}' does not exist")


def branch(git: Session) -> int:
    args = git.parse("[OPTION]... [NAME [START]]", """
        -a --all  also list the remotes' branches
        -r --remotes  list only those
        -v --verbose  show each one's commit; twice, also its upstream
        -l --list  list those that match the patterns
        --show-current  print the current branch
        -d --delete  delete a branch that has been merged
        -D  delete it in any case
        -m --move  rename a branch
        -M  rename it even if the name is taken
        -f --force  move a branch that exists
        -u --set-upstream-to=BRANCH  choose what a branch pulls from
        --unset-upstream  forget that
        -c --copy  copy a branch
        -t --track  make a branch that follows its start
        --no-track  or one that does not
        -q --quiet""" + _CHOOSING)  # fmt: skip
    names, current, status = args.operands, git.refs.branch, 0
    if "show-current" in args:
        git.out(*filter(None, [current]))
    elif action := args.last_of("delete", "D", "move", "M"):
        if not names:
            raise fatal("branch name required")
        if action in ("move", "M"):
            at_most(git, names, 2)
            old, new = [current or "HEAD", *names][-2:]
            _rename_branch(git, old, new, action == "M" or "force" in args)
            return 0
        for name in names:
            try:
                _delete_branch(git, name, args)
            except GitError as error:
                git.err(str(error))
                status = 1
        if not git.proc.isatty():  # The real git's output waits in its buffer until the end.
            git.effects.output.sort(key=lambda written: -written[0])
    elif "set-upstream-to" in args or "unset-upstream" in args:
        _set_upstream(git, names[0] if names else current or "HEAD", args.get("set-upstream-to"))
    elif not names or args.last_of("list", "all", "remotes", *_TESTS):
        _list_branches(git, args)
    else:
        at_most(git, names, 2)
        names = names[::-1] if "copy" in args else names
        check_new_branch(git, names[0], "force" in args)
        _spare_current(git, names[0])
        start = names[1] if names[1:] else current or "HEAD"
        git.repo.set_ref(
            HEADS + names[0], require_commit(git, start, "not a valid object name: '{}'")
        )
        git.tell(*follow_start(git, args, names[0], start))
    return status


def _make_tag(git: Session, args: Args) -> None:
    at_most(git, args.operands, 2)
    name, start = [*args.operands, "HEAD"][:2]
    sha = require_commit(git, start, "Failed to resolve '{}' as a valid ref.")
    old = git.refs.get(TAGS + name)
    if not is_valid(name):
        raise fatal(f"'{name}' is not a valid tag name.")
    if old and "force" not in args:
        raise fatal(f"tag '{name}' already exists")
    if "message" in args or "annotate" in args:
        tagger, message = identity(git, "committer"), tidied("\n\n".join(args.all("message")))
        prompt = f"\n#\n# Write a message for tag:\n#   {name}\n"
        prompt += "# Lines starting with '#' will be ignored.\n"
        if "message" not in args and not (message := edited(git, "TAG_EDITMSG", prompt)):
            raise fatal("no tag message?")
        sha = git.repo.add(Tag(sha, name, tagger, message).to_object())
    git.repo.set_ref(TAGS + name, sha)
    if old and old != sha:
        git.out(f"Updated tag '{name}' (was {git.objects.short(old)})")


def tag(git: Session) -> int:
    args = git.parse("[OPTION]... [NAME [COMMIT]]", """
        -l --list  list the tags that match the patterns
        -n[LINES]  also show the first line of each one's message
        -a --annotate  make a tag with a message
        -m --message=TEXT  that message
        -f --force  replace a tag that exists
        -d --delete  delete tags""" + _CHOOSING)  # fmt: skip
    status = 0
    if "delete" in args:
        for name in args.operands:
            if sha := git.refs.get(TAGS + name):
                git.repo.set_ref(TAGS + name, None)
                git.out(f"Deleted tag '{name}' (was {git.objects.short(sha)})")
            else:
                git.err(f"error: tag '{name}' not found.")
                status = 1
    elif args.operands and not args.last_of("list", "n", *_TESTS):
        _make_tag(git, args)
    else:
        for ref, sha in _matching(git, TAGS, args).items():
            line = _formatted(git, args.get("format") or "%(refname:short)", ref, sha)
            if "n" in args:
                lines = _message_of(git, sha).splitlines()[: number_of(args["n"] or "1")]
                line = f"{line:15} " + "\n    ".join(lines)
            git.out(line)
    return status
