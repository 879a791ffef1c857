# shellcheck shell=sh disable=SC2154,SC3013
# Notes what the script installed or upgraded. Some shells compare whole seconds, so a file of the same age counts.

# Debian's rpm has its database in the user's home.
for fl_database in /var/lib/rpm /usr/lib/sysimage/rpm "${HOME-}/.rpmdb"; do
  [ -d "$fl_database" ] || continue
  for fl_file in "$fl_database/rpmdb.sqlite" "$fl_database/Packages" "$fl_database/Packages.db"; do
    if [ -f "$fl_file" ] && [ ! "$fl_tree/started" -nt "$fl_file" ]; then
      sh "$FAULTLINE_MANAGERS/rpm/note.sh" "$fl_tree/started" >/dev/null 2>&1
      break 2
    fi
  done
done
