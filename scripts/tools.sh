#!/bin/sh
# Installs the servers and tools that lint and tests need, if they are missing.
# Usage: scripts/tools.sh [lint]    ("lint" leaves out what only tests need)
#
# Debian's packages are used when run as root. The rest comes from conda-forge,
# each package in its own folder under $cache, and from npm, in tools/node_modules.
set -eu
cd "$(dirname "$0")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sqlgate-tools
PATH=$cache/node/bin:$PATH:/usr/sbin

# have PROGRAM looks where internal/testdb does.
have() {
	command -v "$1" >/dev/null && return
	for path in "$cache"/*/bin/"$1" /usr/lib/postgresql/*/bin/"$1"; do
		[ -x "$path" ] && return
	done
	return 1
}

# conda FOLDER SPEC... installs the specs, unless the folder already holds exactly them.
conda() {
	prefix=$cache/$1
	shift
	[ "$(cat "$prefix/.specs" 2>/dev/null)" = "$*" ] && return
	if ! command -v micromamba >/dev/null; then
		echo "Cannot install $* from conda-forge: micromamba is not on PATH." >&2
		echo "It is a single file: see \"Micromamba Installation\" in Mamba's manual, or run 'brew install micromamba'." >&2
		exit 1
	fi
	echo "Installing $* from conda-forge into $prefix"
	rm -rf "$prefix"
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
	echo "$*" >"$prefix/.specs"
}

# system PROGRAM DEBIAN-PACKAGES [CONDA-PACKAGE] gets a program of which any version will do.
debian=
system() {
	if have "$1"; then
		return
	elif [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
		debian="$debian $2"
	elif [ $# = 3 ]; then
		conda "$1" "$3"
	else
		echo "$1 is missing and conda-forge has none, so its tests will be skipped. On Debian: sudo apt-get install $2" >&2
	fi
}

install_debian() (
	[ -n "$debian" ] || return 0
	echo "Installing Debian's packages:$debian"
	# Status 101 from this hook keeps a package from starting its service.
	hook=/usr/sbin/policy-rc.d
	if [ ! -e $hook ]; then
		trap 'rm -f $hook' EXIT
		trap 'exit 1' INT TERM
		printf '#!/bin/sh\nexit 101\n' >$hook
		chmod +x $hook
	fi
	export DEBIAN_FRONTEND=noninteractive
	apt-get update -qq
	# shellcheck disable=SC2086 # a list of words
	apt-get install -qq --yes --no-install-recommends $debian >/dev/null
)

install_npm() {
	cmp -s tools/package-lock.json tools/node_modules/.installed && return
	echo "Installing npm's packages in tools/package.json into tools/node_modules"
	npm ci --prefix tools --ignore-scripts --no-audit --no-fund --loglevel=error
	cp tools/package-lock.json tools/node_modules/.installed
}

if [ "${1:-}" != lint ]; then
	system cc "gcc libc6-dev" gcc # for the race detector
	system postgres postgresql postgresql
	system mariadbd "mariadb-server mariadb-client"
	system pgbouncer pgbouncer
	system nginx nginx nginx
	system chromium chromium
	system curl curl curl
	system git git git
	system dpkg-deb dpkg
	system systemd-analyze systemd
	install_debian
	conda mysql mysql-server=9 mysql-client=9
	conda goreleaser goreleaser=2.11.2
fi
conda golangci-lint golangci-lint=2.12.2
conda node nodejs=24
install_npm
