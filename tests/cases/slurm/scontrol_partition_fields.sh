scontrol show partition gpu
scontrol --oneliner show partition | cut -d ' ' -f 1,6,8
scontrol show config | grep -iE '^(defmem|maxjob|maxstep|schedulerparam|priorityweight)'
