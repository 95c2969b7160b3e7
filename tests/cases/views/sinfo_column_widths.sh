sinfo -o '%#P %.5a %N'; echo "status $?"
sinfo -o '%9P %6t %.4D %z %X %Y %Z'
sinfo -o '%P|%s|%g|%h|%I|%p'
sinfo --format='%n %T' --nodes=node[03-04],gpu02
sinfo -a -h -o '%P %D %C %l'
sinfo -lN -n node05
