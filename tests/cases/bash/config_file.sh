printf '# settings\nname = my run\n\nnodes=4  # four\nempty=\n' > conf
while IFS='=' read -r key value; do
  [[ -z $key || $key == \#* ]] && continue
  value=${value%%#*}; value=${value#"${value%%[![:space:]]*}"}; value=${value%"${value##*[![:space:]]}"}
  printf '[%s]=[%s]\n' "${key// /}" "$value"
done < conf
