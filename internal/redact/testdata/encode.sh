# Prints the secret in $PW as bash quotes it, with a NUL after each spelling.
for LC_ALL in C C.UTF-8; do
	printf '%q\0' "$PW" "$(printf %q "$PW")"
	printf '%s\0' "$(declare -p PW)" "$({ set -x; : "--password=$PW"; } 2>&1)" "$(set | grep -a -A1 ^PW=)"
done
printf '%s\0' "$(echo "user:$PW" | base64)"
