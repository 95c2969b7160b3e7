"""The subcommands that the simulator has, each with its module and summary, and those it lacks."""

from typing import Final

SUBCOMMANDS: Final = {
    "clone": ("cloning", "Copy a repository into a new folder"),
    "init": ("setting_up", "Make an empty repository"),
    "config": ("configuring", "Show or change settings"),
    "status": ("status", "List what has changed"),
    "add": ("staging", "Stage changes for the next commit"),
    "rm": ("staging", "Remove files, and stage that"),
    "mv": ("staging", "Move or rename files, and stage that"),
    "restore": ("undoing", "Put files back as they were"),
    "reset": ("undoing", "Unstage changes, or move the branch to another commit"),
    "commit": ("committing", "Record the staged changes"),
    "revert": ("committing", "Make a commit that undoes an earlier one"),
    "diff": ("diff", "Show changes line by line"),
    "apply": ("applying", "Make the changes that a patch describes"),
    "log": ("log", "List commits"),
    "show": ("log", "Show a commit, a tag or a file of the past"),
    "reflog": ("log", "List where HEAD has been"),
    "shortlog": ("searching", "List commits by their authors"),
    "blame": ("searching", "Show which commit wrote each line of a file"),
    "grep": ("searching", "Search the tracked files"),
    "describe": ("searching", "Name a commit after the nearest tag"),
    "clean": ("cleaning", "Remove untracked files"),
    "check-ignore": ("cleaning", "Say whether a path is ignored"),
    "branch": ("naming", "List, make, rename or delete branches"),
    "tag": ("naming", "List, make or delete tags"),
    "switch": ("switching", "Go to another branch"),
    "checkout": ("switching", "Go to a branch or a commit, or put files back"),
    "merge": ("switching", "Fast-forward the current branch"),
    "remote": ("remote", "List or change the other repositories that this one knows"),
    "fetch": ("fetching", "Get commits from another repository"),
    "pull": ("fetching", "Fetch, and fast-forward the current branch"),
    "push": ("pushing", "Send commits to another repository"),
    "ls-files": ("plumbing", "List the files in the index"),
    "ls-tree": ("plumbing", "List the files of a commit"),
    "ls-remote": ("remote", "List the branches and tags of another repository"),
    "merge-base": ("plumbing", "Find the newest commit that two others share"),
    "rev-parse": ("plumbing", "Print a commit's hash, or where the repository is"),
    "rev-list": ("plumbing", "List or count the hashes of commits"),
    "cat-file": ("plumbing", "Print an object"),
}
LACKING: Final = frozenset(
    """
    am annotate archive bisect bundle check-attr cherry cherry-pick
    commit-tree count-objects credential diff-files diff-index diff-tree difftool
    fast-export fast-import filter-branch for-each-ref format-patch fsck gc gui hash-object lfs
    maintenance mergetool name-rev notes prune range-diff read-tree
    rebase repack replace request-pull rerere send-email show-branch show-ref
    sparse-checkout stage stash submodule subtree symbolic-ref update-index update-ref var
    verify-commit whatchanged worktree write-tree
    """.split()  # noqa: SIM905
)
