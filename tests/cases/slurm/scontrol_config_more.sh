scontrol show config | grep -E '^(Priority|Preempt|Max|Def|Accounting(StorageEnforce|StorageTRES)|Sched|Enforce|Gres|OverTime|SLURM_VERSION)'
