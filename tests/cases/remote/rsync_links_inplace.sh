mkdir a; seq 100 > a/f; ln a/f a/h; ln -s f a/l; rsync -aH a/ b/; stat -c '%n %h %F' b/*; rsync -aL a/ c/; stat -c '%n %h %F' c/*; rsync -r a/ d/; ls d
