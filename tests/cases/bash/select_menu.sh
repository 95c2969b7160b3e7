select colour in red green; do echo "got $colour ($REPLY)"; [[ $colour ]] && break; done <<< $'7\n2'
