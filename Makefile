# `make run` and `make test` do their own set-up. Real nodes need root, so on Linux they use sudo.

VERSION ?= dev
TOOLS   := $(CURDIR)/bin/tools
WEDGE   := $(CURDIR)/bin/wedge
GINKGO  := $(CURDIR)/bin/ginkgo

export PATH := $(TOOLS)/bin:$(PATH):/usr/sbin:/sbin
# With the same flags as the programs that wedge builds, all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath
# A conda client has every Kubernetes that these targets use, and Go builds the rest.
ifneq ($(shell command -v micromamba mamba conda),)
export WEDGE_SOURCES ?= conda,build
endif

ifeq ($(shell uname -s),Linux)
ifneq ($(shell id -u),0)
# By name, since sudo-rs cannot keep them all.
FOR_GO    := CGO_ENABLED,GOFLAGS,GOPROXY,GOSUMDB,GOTOOLCHAIN
FOR_WEDGE := WEDGE_SOURCES,WEDGE_CACHE,WEDGE_KUBERNETES_URL,WEDGE_BIN,WEDGE_SCENARIOS
PROXIES   := HTTP_PROXY,HTTPS_PROXY,NO_PROXY,http_proxy,https_proxy,no_proxy
ROOT := sudo --preserve-env=$(FOR_GO),$(FOR_WEDGE),$(PROXIES) env "PATH=$(PATH)"
endif
endif

# Lint does the vetting. Three packages at a time keep two cores busy while clusters wait.
GO_TEST := WEDGE_BIN=$(WEDGE) $(ROOT) go test -vet=off -count=1 -p 3 -skip '^Test(Faults|AWS)$$'
# go test would run these specs one after another, and most of a trial is waiting.
FAULTS  := $(ROOT) $(GINKGO) --procs=4 --vet=off --ldflags='-s -w'
FAULTS_FLAGS := --provider=local --out=$(CURDIR)/bin/faults

# The five reports that wedge began with.
REPORTS := node-loss/node-deleted node-loss/node-kept node-loss/stale-selected-node scale/replace-nodes \
	local-disk/leaked-mount rwo/replicas topology/wrong-zone labels/startup-race

.PHONY: build ginkgo run test test-local test-kind test-aws test-long test-vm catalogue-kind lint platforms bench versions reference dist clean

build: ## Write bin/wedge
	go build -ldflags="-s -w" -o $(WEDGE) ./tools/wedge

ginkgo:
	go build -ldflags="-s -w" -o $(GINKGO) github.com/onsi/ginkgo/v2/ginkgo

run: build ## Reproduce the five reported failures; ARGS adds flags
	hack/setup run
	$(ROOT) $(WEDGE) run $(REPORTS) $(ARGS)

test: test-local test-kind ## Run the tests, on real clusters too

# tools/wedge waits the longest, so it goes first.
test-local: build ginkgo
	hack/setup run test
	$(FAULTS) --timeout=30m --tags=cluster ./e2e/faults -- $(FAULTS_FLAGS)
	WEDGE_SCENARIOS=rwo/replicas $(GO_TEST) -timeout 30m -tags cluster,moto,browser,workflows $(TESTFLAGS) ./tools/wedge ./...

# Podman gets no route out, so what it needs is fetched first. test-local leaves the provisioner in the cache.
test-kind: build ginkgo
	hack/setup run kind
	$(ROOT) $(WEDGE) node-image
	go test -vet=off -ldflags="-s -w" -c -tags kind -o bin/kind.test ./e2e/faults
	$(ROOT) hack/with-podman $(GINKGO) --timeout=20m bin/kind.test -- --provider=kind --out=$(CURDIR)/bin/faults-kind

test-aws: build ginkgo ## Run the real EBS driver, cloud controller and Karpenter on the stand-in for EC2
	hack/setup run
	$(FAULTS) --timeout=6h --tags=cluster,catalogue $(TESTFLAGS) ./e2e/aws -- --provider=local --out=$(CURDIR)/bin/aws

test-long: test-aws ## Run the tests that take hours: every control, version boundaries, crashes, round trips
	hack/setup run test long kind
	$(FAULTS) --timeout=6h --tags=cluster,catalogue ./e2e/faults -- $(FAULTS_FLAGS)
	$(GO_TEST) -p 1 -timeout 6h -tags cluster,catalogue $(TESTFLAGS) ./...
	$(ROOT) $(WEDGE) node-image
	WEDGE_BIN=$(WEDGE) $(ROOT) hack/with-podman go test -vet=off -count=1 -timeout 1h -tags kind $(TESTFLAGS) ./infra/kind
	WEDGE_BIN=$(WEDGE) $(ROOT) hack/with-podman go test -vet=off -count=1 -timeout 1h -tags kind,catalogue $(TESTFLAGS) -run OnKind ./tools/wedge

test-vm: build ## Run wedge on a stock Debian 13 under QEMU, on local and on Docker
	hack/setup vm
	$(ROOT) hack/vm/test $(WEDGE) $(CURDIR)/bin/vm

# The trial on local leaves the provisioner and the resizer in the cache.
catalogue-kind: build ## Run the whole catalogue on kind, in real time
	hack/setup run kind
	$(ROOT) $(WEDGE) node-image
	$(ROOT) $(WEDGE) run --provider local --out $(CURDIR)/bin/warm-up upstream/oversized-expansion
	$(ROOT) hack/with-podman $(WEDGE) run --provider kind $(ARGS)

# The linter's cache holds absolute paths, so one that another checkout has filled gives false findings.
lint: ## Lint all code, tests too
	hack/setup lint
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run ./...

platforms: ## Vet the code for the platforms that the tests do not run on
	GOOS=darwin GOARCH=arm64 go vet ./...
	GOOS=linux GOARCH=arm64 go vet ./...

bench: build ## Measure the faster clock against real time; takes an hour and 16 GiB of memory
	hack/setup run kind
	go build -o bin/measure ./hack/measure
	$(ROOT) bin/measure $(ARGS) bench

versions: build ## Run each version boundary on both sides, and rewrite the table in docs/versions.md
	hack/setup run
	go build -o bin/measure ./hack/measure
	$(ROOT) bin/measure $(ARGS) versions

reference: ## Rewrite docs/reference and schemas
	go run ./hack/reference

dist: ## Write the files of a release into dist/
	go run ./hack/dist -version $(VERSION)

clean:
	rm -rf bin dist
