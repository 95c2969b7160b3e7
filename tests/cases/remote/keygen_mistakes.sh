mkdir k; ssh-keygen -q -t rsa -b 2048 -N 'long secret' -C me@laptop -f k/id; ssh-keygen -lf k/id.pub | cut -d' ' -f1,3-; head -1 k/id
ssh-keygen -y -P wrong -f k/id; echo $?; ssh-keygen -p -P 'long secret' -N '' -f k/id; ssh-keygen -c -C new -f k/id; chmod 644 k/id; ssh-keygen -y -f k/id; echo $?
echo n | ssh-keygen -q -t ed25519 -N '' -f k/id; echo " $?"; ssh-keygen -t foo; ssh-keygen -q -t rsa -b 512 -N '' -f k/s; ssh-keygen -e -f k/id.pub | head -1
