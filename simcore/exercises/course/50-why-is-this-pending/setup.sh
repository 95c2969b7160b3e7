submit() { sudo -i -u "$1" sbatch --quiet --time={{ hours }}:00:00 --wrap 'sleep {{ hours - 1 }}h' "${@:2}"; }
ticket() {
  case $3 in
    hold) submit "$2" -J model --hold && scontrol hold "$1" ;;
    time) submit "$2" -J model --time={{ hours }}-00:00:00 ;;
    limit) submit "$2" -J model ;;
    node) submit "$2" -J model --nodelist={{ broken }} ;;
  esac
}
ticket 1 {{ people[0] }} {{ causes[0] }}
ticket 2 {{ people[1] }} {{ causes[1] }}
submit {{ people[2] }} -J draft --hold
