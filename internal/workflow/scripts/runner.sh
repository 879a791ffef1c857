# shellcheck shell=bash disable=SC2034
# Up to the empty line, this does the work of GitHub's runner. The steps follow.
mkdir -p "${FAULTLINE_PRIVATE:=$(mktemp -d)}"
RUNNER_TEMP=$(mktemp -d "$FAULTLINE_PRIVATE/runner.XXXXXX")
export CI=true GITHUB_ACTIONS=true GITHUB_WORKSPACE=$PWD GITHUB_STEP_SUMMARY=$RUNNER_TEMP/.summary RUNNER_OS=Linux RUNNER_TEMP
export GITHUB_ENV=$RUNNER_TEMP/.env GITHUB_OUTPUT=$RUNNER_TEMP/.output GITHUB_PATH=$RUNNER_TEMP/.path
touch "$GITHUB_ENV" "$GITHUB_OUTPUT" "$GITHUB_PATH"
unset CONDA_PREFIX # or uv and Poetry would install into the tools that cells share
declare -A gh_values
gh_failed=
set +e
gh_read() { # PREFIX: keeps each NAME=VALUE or NAME<<END of its input
  while IFS= read -r gh_line || [ -n "$gh_line" ]; do
    gh_name=${gh_line%%[=<]*}
    gh_text=
    case $gh_line in
      '') continue ;;
      "$gh_name="*) gh_text=${gh_line#*=} ;;
      "$gh_name<<"*)
        while IFS= read -r gh_more && [ "$gh_more" != "${gh_line#*<<}" ]; do gh_text+=$gh_more$'\n'; done
        [ "$gh_more" = "${gh_line#*<<}" ] || { echo "no end of $gh_line" >&2; return 1; }
        gh_text=${gh_text%$'\n'} ;;
      *) echo "not NAME=VALUE: $gh_line" >&2; return 1 ;;
    esac
    case $1:$gh_name in
      env:*-*) echo "bash cannot export $gh_name, so only expressions see it" >&2 ;;
      env:*) export "$gh_name=$gh_text" || return ;;
      *) gh_name=${gh_name,,} ;;
    esac
    gh_values["$1.$gh_name"]=$gh_text
  done
}
gh_end_step() { # STATUS [ID]: applies what the step left for later ones. 125 would skip the cell, so it becomes 1
  gh_status=$(($1 == 125 ? 1 : $1))
  gh_read env <"$GITHUB_ENV" && gh_read "${2-}.outputs" <"$GITHUB_OUTPUT" || gh_status=1
  while IFS= read -r gh_line || [ -n "$gh_line" ]; do PATH=${gh_line:+$gh_line:}$PATH; done <"$GITHUB_PATH"
  for gh_file in "$GITHUB_ENV" "$GITHUB_OUTPUT" "$GITHUB_PATH"; do : >"$gh_file"; done
  if [ "$gh_status" = 0 ]; then gh_values["${2-}.outcome"]=success; else gh_values["${2-}.outcome"]=failure; fi
  return "$gh_status"
}
