mkdir a; echo 1 > a/f; ln a/f a/h; rsync -aH a/ b/; stat -c %h b/*; rsync -aiH a/ b/; echo 22 > a/f; rsync -aH a/ b/; cat b/*; stat -c %h b/*; rsync -aHAX a/ c/; stat -c %h c/*
