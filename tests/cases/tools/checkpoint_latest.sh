for s in 5 10 100; do echo $s > ckpt_$s.bin; sleep 0.05; done
ls -t ckpt_* | head -1; ls ckpt_* | sort -t_ -k2 -n | tail -1; ls -v ckpt_*; ls -1t ckpt_* | tail -n +3 | xargs -r rm --; ls
ln -sf ckpt_100.bin latest; cat latest; ls -l latest | awk '{print $(NF-2), $(NF-1), $NF}'; [ "$(stat -c%s latest)" -gt 0 ] && echo ok
