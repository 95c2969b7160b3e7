echo x > a.raw; echo y > b.raw
cat > Makefile <<'END'
%.clean: %.raw
	cp $< $@
%.stats: %.clean
	cp $< $@
END
make -n a.stats; make a.stats; ls; make a.stats; sleep 0.05; touch a.raw; make a.stats
echo '.SECONDARY:' >> Makefile; make b.stats; rm b.clean; make b.stats
sed -i 's/.SECONDARY:/.PRECIOUS: %.clean/' Makefile; rm b.stats; make b.stats; ls
cat > Makefile <<'END'
.INTERMEDIATE: middle
end: middle ; cp $< $@
middle: a.raw ; cp $< $@
END
make; make
