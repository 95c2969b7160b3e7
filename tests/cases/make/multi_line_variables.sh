cat > Makefile <<'END'
define JOB
#!/bin/bash
#SBATCH --ntasks=$(N)
echo "$$HOSTNAME"
endef
export JOB
N = 4
define banner
	@echo "== $1 =="
	@echo
endef
define COUNTED +=
more
endef
job.sh: Makefile
	$(call banner,writing $@)
	@echo "$$JOB" > $@
	$(info $(COUNTED))
show: job.sh ; @cat $<
END
make show; make -B N=8 show; make -nB
