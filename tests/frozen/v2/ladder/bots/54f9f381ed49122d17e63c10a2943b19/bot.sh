#!/bin/sh
while read -r line; do
  case $line in
    *'"start"'*) echo '{"type":"ready"}' ;;
    *'"turn_id"'*)
      id=${line#*\"turn_id\":}; pits=${line#*\"legal\":[}; note=
      exit 1
      echo "{\"type\":\"move\",\"turn_id\":${id%%[!0-9]*},\"pit\":${pits%%[!0-9]*},\"note\":\"$note\"}" ;;
  esac
done
