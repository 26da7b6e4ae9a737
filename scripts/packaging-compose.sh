# For check-packaging: checks that settings come through docker-compose.yml, and serves with them.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of check-packaging share their variables.

# Sets `compose` to the command, under a project name that leaves your own containers alone.
find_compose() {
  compose=(docker compose)
  "${compose[@]}" version >/dev/null 2>&1 || compose=(docker-compose)
  "${compose[@]}" version >/dev/null 2>&1 || fail "install Docker Compose 2 or later"
  compose+=(--project-name "timemachine-check-$$")
}

# Prints NAME=value for each variable that the service would get. Arguments join the environment.
resolve() {
  env "$@" "${compose[@]}" config | python -c '
import sys, yaml
for name, value in yaml.safe_load(sys.stdin)["services"]["timemachine"]["environment"].items():
    if value is not None:
        print(f"{name}={value}")'
}

expect_settings_to_come_through() {
  local names name given=() fixed=() defaults from_environment from_file
  names=$("$1" serve --help | tr -s ' \n' ' ' | grep -oE '\[env: \w+' | cut -d ' ' -f 2)
  for name in $names; do given+=("$name=given-$name"); done

  rm -f .env
  defaults=$(resolve)
  from_environment=$(resolve "${given[@]}")
  printf '%s\n' "${given[@]}" >.env
  from_file=$(resolve)

  if grep '=$' <<<"$defaults"; then fail "these unset variables became empty"; fi
  [[ $from_file == "$from_environment" ]] || fail ".env and the environment give different settings"
  for name in $names; do
    if grep -qx "$name=given-$name" <<<"$from_file"; then continue; fi
    grep -q "^$name=" <<<"$defaults" || fail "$name does not come through"
    fixed+=("$name")
  done
  say "compose: $((${#given[@]} - ${#fixed[@]})) settings come through; fixed: ${fixed[*]}"
}

compose_down() { "${compose[@]}" down --volumes --rmi local; }

serve_with_engine() {
  service_address=127.0.0.1:$(free_port)
  echo "TIMEMACHINE_PORT=${service_address#*:}" >>.env
  remove_containers=compose_down
  "${compose[@]}" up --build --detach
}

serve_without_engine() {
  local resolved settings
  say "compose: no Docker engine runs, so starting the binary with the resolved environment"
  start_servers
  resolved=$(resolve | sed -e "/^DATABASE_URL=/s|@postgres/|@$postgres_address/|" \
    -e "/^REDIS_URL=/s|//redis$|//$redis_address|" \
    -e "/^TIMEMACHINE_LISTEN=/s|=.*|=$service_address|")
  [[ $resolved == *"$postgres_address"* && $resolved == *"$redis_address"* ]] ||
    fail "DATABASE_URL and REDIS_URL must name the services 'postgres' and 'redis'"
  mapfile -t settings <<<"$resolved"
  in_background env -i "${settings[@]}" "$1" serve
}

check_compose() {
  local binary=$work/git/bin/timemachine
  need_python_tools
  find_compose
  install_from_git
  expect_settings_to_come_through "$binary"
  printf '%s\n' "POSTGRES_PASSWORD=$database_password" "TIMEMACHINE_API_KEYS=check:travel:$api_key" >.env
  if has_engine; then serve_with_engine; else serve_without_engine "$binary"; fi
  expect_answers
}
