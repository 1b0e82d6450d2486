# PKGS narrows lint, test and fuzz, as in: make lint PKGS=./internal/auth/...
# The end-to-end tests are a module of their own, named as ./e2e/...
PKGS ?= ./... ./e2e/...
FUZZTIME ?= 15s

TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sqlgate-tools
export PATH := $(TOOLS)/node/bin:$(PATH):$(TOOLS)/cc/bin
# One cache for each clone: a finding kept under another clone's path matches no exclusion.
export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)

# Property tests draw the same inputs on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

product := $(filter-out ./e2e%,$(PKGS))
e2e := $(patsubst ./e2e%,.%,$(filter ./e2e%,$(PKGS)))
tsconfigs := $(shell find $(PKGS:/...=) -name node_modules -prune -o -name tsconfig.json -print | sort -u)

# $(call each,COMMAND) runs COMMAND on the chosen packages of each module.
define each
$(if $(product),$(1) $(product))
$(if $(e2e),cd e2e && $(1) $(e2e))
endef

.PHONY: build tools lint test soak fuzz bench
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -o sqlgate ./cmd/sqlgate

tools:
	@scripts/tools.sh

lint:
	@scripts/tools.sh lint
	$(call each,go vet)
	$(call each,$(TOOLS)/golangci-lint/bin/golangci-lint run)
	@for config in $(tsconfigs); do echo tsc -p $$config; tools/node_modules/.bin/tsc -p $$config || exit; done

test: tools lint
	$(call each,CGO_ENABLED=1 go test -race -count=1 -timeout=30m)

# The long versions of the load and fault tests.
soak: tools
	cd e2e && SQLGATE_SOAK=1 go test -count=1 -timeout=60m ./...

fuzz:
	scripts/fuzz.sh $(FUZZTIME) $(product)

# Compares sqlgate with MCP Toolbox and DBHub, and rewrites the figures in docs/performance.md.
# ARGS narrows it, as in: make bench ARGS='-work tool,rows -peers none'. ARGS=-help lists the flags.
bench: tools
	@cd e2e/bench && cmp -s package-lock.json node_modules/.installed || { \
		echo "Installing npm's packages in e2e/bench/package.json into e2e/bench/node_modules" && \
		npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && cp package-lock.json node_modules/.installed; }
	cd e2e/bench && CGO_ENABLED=0 go test -count=1 -timeout=2h -args -measure $(ARGS)
