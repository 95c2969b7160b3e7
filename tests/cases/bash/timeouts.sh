timeout 0.2 sleep 5; echo $?; (sleep 5) & p=$!; (sleep 0.2; kill $p) & wait $p; echo $?
end=$((SECONDS + 5)); (sleep 0.2; touch ready) & until [ -e ready ] || ((SECONDS > end)); do sleep 0.05; done; ls
