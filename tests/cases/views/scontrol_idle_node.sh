scontrol show node node05 | grep -v OS= | sed -E 's/ (Arch|CPULoad|FreeMem)=[^ ]*//'
scontrol show partition gpu
scontrol show config | grep -E '^(Priority|Max(Job|Mem|Array)|Enforce|Gres|Scheduler|Accounting(StorageE|StorageT)|Over|First|JobRequeue|Suspend)'
