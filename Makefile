SHELL := bash
.DEFAULT_GOAL := help

PLAYGROUND := internal/httpapi/playground
GOLANGCI_VERSION := v2.12.2
GOLANGCI ?= .cache/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
GENERATED := ent graph deploy/vitess

DIST := dist
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --always))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# With the same settings, all targets share compiled packages.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath

.PHONY: help build dist playground run demo example run-full bench lint generate check-generated
.PHONY: test test-slow test-retries test-model test-long
.PHONY: test-integration test-s3 test-monitoring test-race test-cluster test-vitess test-clients

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | awk -F ':.*## ' '{printf "  %-18s %s\n", $$1, $$2}'

build: playground ## Build ./fanline, one static binary
	go build -o fanline .

dist: playground ## Write archives and checksums to dist/; set PLATFORMS or VERSION to choose
	scripts/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

ifneq ($(shell command -v npm),)
playground: $(PLAYGROUND)/static/lib/graphiql.min.js
else
playground:
	@echo "npm is not installed, so the playground will load GraphiQL from a CDN."
endif

$(PLAYGROUND)/static/lib/graphiql.min.js: $(PLAYGROUND)/package-lock.json
	cd $(PLAYGROUND) && npm ci --ignore-scripts --silent && npm run --silent embed

FANLINE_FEATURES ?= groups,uploads,search

run: build ## Serve from ./fanline.db, empty at first
	FANLINE_FEATURES=$(FANLINE_FEATURES) ./fanline serve

demo: build ## Serve a generated community from a throwaway file
	./fanline demo

example: build examples/react/node_modules ## Serve the demo and the example app
	./fanline demo & trap "kill $$!" EXIT; npm --prefix examples/react run --silent dev

%/node_modules: %/package-lock.json
	npm --prefix $* ci --ignore-scripts --silent

run-full: build ## Serve on a local MySQL and Redis, started from PATH
	FANLINE_FEATURES=$(FANLINE_FEATURES) DATA_DIR=.cache/run-full scripts/with-services \
	  ./fanline serve --media-store=file:.cache/run-full/media

# The targets that run Go tests take TEST_FLAGS, such as -v. Those that test everything also take PACKAGES.
PACKAGES ?= ./...

test: ## Test on SQLite, alone and with an in-process Redis; needs only Go
	go test $(TEST_FLAGS) $(PACKAGES)

test-slow: ## Run test, and with it the tests that have the build tag "slow"
	go test -tags slow $(TEST_FLAGS) $(PACKAGES)

test-retries: ## Run each write twice, as after a deadlock, to show that every one can be retried
	FANLINE_TEST_REHEARSE=1 go test -tags slow $(TEST_FLAGS) ./test/...

# The seed is drawn once. The command that make prints shows it, so that the run can be repeated.
ifndef SEED
SEED := $(shell echo $$((1 + (RANDOM << 15 | RANDOM))))
endif
HISTORIES ?= 10

test-model: ## Compare random histories from a fresh seed with the model; SEED and HISTORIES choose others
	go test -timeout 0 $(TEST_FLAGS) ./test/model -seed $(SEED) -histories $(HISTORIES)

test-long: HISTORIES = 200
test-long: test-model ## Run test-model with 200 histories

# Test databases are thrown away, so they need not wait for the disk.
test-integration test-monitoring test-race test-cluster test-vitess test-clients: export MYSQLD_ARGS := \
  --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --innodb-file-per-table=0 \
  --loose-innodb-log-writer-threads=0 --skip-log-bin --performance-schema=OFF
TEST_WITH_SERVICES = scripts/with-services go test -count=1 -timeout 30m $(TEST_FLAGS)

test-integration: ## Test on MySQL and Redis, started from PATH; includes the outage tests and the slow ones
	$(TEST_WITH_SERVICES) -tags integration,slow $(PACKAGES)

test-s3: ## Run the tests of pictures on SeaweedFS, an S3 server that is started from PATH
	scripts/with-s3 go test -count=1 $(TEST_FLAGS) -tags s3 ./test/media

PROMTOOL ?= promtool
test-monitoring: ## Test the alert rules with promtool, and the traces with the OpenTelemetry Collector's receiver
	$(PROMTOOL) test rules deploy/monitoring/alerts_test.yml
	go build -C test/tracing/collector -o $(CURDIR)/.cache/collector .
	COLLECTOR=$(CURDIR)/.cache/collector $(TEST_WITH_SERVICES) -tags integration,collector ./test/tracing

# The detector needs cgo, and so a second build of everything. Unoptimized, that takes less than half as long.
RACE_FLAGS := -race -gcflags='all=-N -l -dwarf=false' -vet=off
RACE_TAGS := integration,slow
test-race: ## Run test-integration under the race detector; RACE_TAGS=integration leaves out the slow tests
	CGO_ENABLED=1 $(TEST_WITH_SERVICES) $(RACE_FLAGS) -tags $(RACE_TAGS) $(PACKAGES)

test-cluster: ## Run the model, feed and API tests on a Redis Cluster of three masters
	REDIS_MODE=cluster $(TEST_WITH_SERVICES) -tags integration ./test/model ./test/feed ./test/api

# The tests share one keyspace, which one of them holds at a time. So packages run one after another,
# and any number of a package's tests may be waiting. A statement takes several times as long as on MySQL,
# so only the model repeats in every feed mode, and on fewer histories.
TEST_ON_VITESS = DATABASE_MODE=vitess $(TEST_WITH_SERVICES) -p 1 -parallel 1000
IN_ONE_MODE = FANLINE_TEST_MODES=$(or $(FANLINE_TEST_MODES),hybrid)
test-vitess: HISTORIES = 4
test-vitess: ## Test on Vitess with two shards, with four, and unsharded; needs MySQL 8.4
	VITESS_SHARDS=2 $(IN_ONE_MODE) $(TEST_ON_VITESS) -tags integration,vitess \
	  ./test/feed ./test/social ./test/search ./test/media ./test/backend ./test/vitess
	VITESS_SHARDS=2 $(TEST_ON_VITESS) -tags integration,vitess ./test/model -histories $(HISTORIES)
	VITESS_SHARDS=4 $(TEST_ON_VITESS) -tags integration,vitess ./test/model -histories $(HISTORIES) -run Spreads
	VITESS_SHARDS=4 $(IN_ONE_MODE) $(TEST_ON_VITESS) -tags integration,vitess ./test/vitess
	VITESS_SHARDS=1 $(IN_ONE_MODE) $(TEST_ON_VITESS) -tags integration,vitess,unsharded ./test/data ./test/vitess

test-clients: examples/react/node_modules test/clients/node_modules
test-clients: build ## Test with stock clients and Chromium, on SQLite and on MySQL
	npm --prefix examples/react run --silent build -- --logLevel error
	npm --prefix test/clients test
	DEVICE=phone scripts/with-services node --test --test-reporter=spec test/clients/example.test.js
	DEVICE=phone node --test --test-concurrency=1 --test-reporter=spec test/clients/example-*.test.js

bench: export MYSQLD_ARGS ?= --innodb-buffer-pool-size=4G --loose-innodb-redo-log-capacity=2G
bench: build ## Measure beside the baselines; needs wrk. BENCH="--help" lists the options
	go build -o .cache/bench ./bench
	scripts/with-services .cache/bench $(BENCH)

# The linter's cache holds absolute paths, so findings that another checkout cached would escape the exclusions.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint: $(GOLANGCI) ## Run golangci-lint
	$(GOLANGCI) run

$(GOLANGCI):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

generate: ## Regenerate the Ent and gqlgen code, and the files for Vitess
	go generate ./ent ./graph ./deploy/vitess

checksum = find $(GENERATED) -type f | sort | xargs cksum | cksum

check-generated: ## Fail if the generated code is stale
	@before=$$($(checksum)) && $(MAKE) --no-print-directory generate && [ "$$before" = "$$($(checksum))" ] || \
	  { echo "The generated code was stale. Run 'make generate' and commit the result." >&2; exit 1; }
