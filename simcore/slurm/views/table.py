"""Where each of these commands is declared."""

COMMANDS = {
    **{
        name: f"simcore.slurm.views.{name}"
        for name in ("sacct", "scontrol", "seff", "sinfo", "sprio", "squeue", "sshare", "sstat")
    },
    **{name: f"simcore.slurm.admin.{name}" for name in ("sacctmgr", "sdiag", "sreport")},
}
