# For check-packaging: runs a service on a new Postgres and Redis, and checks that it answers.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of check-packaging share their variables.

database_password=packaging-password
api_key=packaging-check-key-0123456789abcdef
processes=()
# The name of a function that removes the current part's containers, if it has any.
remove_containers=

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# The newest process is listed first, so that the service stops before its servers.
in_background() {
  "$@" &
  processes=("$!" "${processes[@]}")
}

stop_everything() {
  local process
  for process in "${processes[@]}"; do
    kill "$process" 2>/dev/null || true
    wait "$process" || true
  done
  processes=()
  if [[ -n $remove_containers ]]; then "$remove_containers" || true; fi
  remove_containers=
}

# `wait_for WHAT COMMAND...` repeats the command until it succeeds.
wait_for() {
  local deadline=$((SECONDS + 120)) process
  until "${@:2}" >/dev/null 2>&1; do
    for process in "${processes[@]}"; do
      kill -0 "$process" 2>/dev/null || fail "a process ended before $1 was ready"
    done
    ((SECONDS < deadline)) || fail "$1 was not ready in time"
    sleep 0.5
  done
}

# Starts empty servers on loopback. Sets their addresses, a free one for the service, and
# `service_settings`, which tells a service about all three.
start_servers() {
  local folder bin as_owner=()
  folder=$(mktemp -d "$work/servers.XXXXXX")
  bin=$(dirname "$(realpath "$(command -v initdb)")")
  echo "$database_password" >"$folder/password"
  if [[ $EUID == 0 ]]; then
    # Postgres refuses to run as root.
    as_owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    chmod o+x "$work"
    chown -R nobody "$folder"
  fi

  postgres_address=127.0.0.1:$(free_port)
  "${as_owner[@]}" "$bin/initdb" --pgdata "$folder/data" --username timemachine --no-sync \
    --pwfile "$folder/password" --auth scram-sha-256 --encoding UTF8 --no-locale >/dev/null
  "${as_owner[@]}" "$bin/postgres" --single -D "$folder/data" -c log_min_messages=fatal postgres \
    <<<'CREATE DATABASE timemachine' >/dev/null
  in_background "${as_owner[@]}" "$bin/postgres" -D "$folder/data" -c log_min_messages=panic \
    -h 127.0.0.1 -p "${postgres_address#*:}" -k ''
  wait_for Postgres "$bin/pg_isready" --host 127.0.0.1 --port "${postgres_address#*:}"

  redis_address=127.0.0.1:$(free_port)
  in_background redis-server --bind 127.0.0.1 --port "${redis_address#*:}" --save '' \
    --dir "$folder" --logfile redis.log
  wait_for Redis redis-cli -p "${redis_address#*:}" ping

  service_address=127.0.0.1:$(free_port)
  service_settings=(
    "DATABASE_URL=postgres://timemachine:$database_password@$postgres_address/timemachine"
    "REDIS_URL=redis://$redis_address"
    "TIMEMACHINE_LISTEN=$service_address"
    "TIMEMACHINE_API_KEYS=check:travel:$api_key"
  )
}

request() {
  curl --silent --show-error --fail --max-time 30 --noproxy '*' \
    --header "Authorization: Bearer $api_key" "http://$service_address$1" "${@:2}"
}

uses_redis() { request /readyz | jq --exit-status '.redis == "up"'; }

# Uses each thing that must be inside the binary: migrations, zone data and pages.
expect_answers() {
  local user=/v1/users/qa-1 now status
  wait_for "the service" uses_redis
  request $user/context -X PUT -d '{"timeZone": "Asia/Seoul"}' -o /dev/null
  request $user/offset -X PUT -d '{"at": "2027-03-01 09:00", "rate": 0}' -o /dev/null
  now=$(request $user/now)
  [[ $now == *'"2027-03-01T09:00:00.000+09:00"'* ]] || fail "the user's time is wrong: $now"
  request / -o /dev/null
  request /console/cards/clock.js -o /dev/null
  request /docs/ -o /dev/null
  status=$(api_key=wrong request $user/now -o /dev/null -w '%{http_code}' 2>/dev/null) || true
  [[ $status == 401 ]] || fail "a wrong key got $status, so the keys did not reach the service"
}

check_binary() {
  start_servers
  in_background env "${service_settings[@]}" "$1" serve
  expect_answers
}
