text="one
two  words
three"; echo $text; echo "$text" | wc -l; while read -r l; do echo "<$l>"; done <<< "$text"; IFS=$'\n'; a=($text); unset IFS; echo ${#a[@]} "${text%%$'\n'*}"
long="a \
b"; echo "$long" | \
  tr a-z A-Z &&
  echo next # comment \
echo last
