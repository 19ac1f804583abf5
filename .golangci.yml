version: "2"
run:
  timeout: 20m
  build-tags: [cluster, catalogue, kind, moto, browser, workflows]
linters:
  default: standard
  enable: [depguard, errorlint, unconvert]
  settings:
    # The layers of docs/architecture.md, from the top. Each rule keeps the folders below a layer from importing it.
    depguard:
      rules:
        cli:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore,report,support,component,trial,run}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/cli}]
        run:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore,report,support,component,trial}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/run}]
        trial:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore,report,support,component}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/trial}]
        component:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore,report,support}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/component}]
        support:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore,report}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/support}]
        report:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression,explore}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/report}]
        explore:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome,regression}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/explore}]
        regression:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine,outcome}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/regression}]
        outcome:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine}/**", "${base-path}/{infra,scenarios}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/outcome}]
        scenarios:
          files: ["**/internal/{base,kube,protocol,guest,cache,model,machine}/**", "${base-path}/infra/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/scenarios}]
        machine:
          files: ["**/internal/{base,kube,protocol,guest,cache,model}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/machine}]
        infra:
          files: ["**/internal/{base,kube,protocol,guest,cache,model}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/infra}]
        model:
          files: ["**/internal/{base,kube,protocol,guest,cache}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/model}]
        cache:
          files: ["**/internal/{base,kube,protocol,guest}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/cache}]
        guest:
          files: ["**/internal/{base,kube,protocol}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/guest}]
        protocol:
          files: ["**/internal/{base,kube}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/protocol}]
        kube:
          files: ["**/internal/base/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/internal/kube}]
        # Only run opens a provider.
        providers:
          files: ["${base-path}/{internal,scenarios}/**", "!**/internal/{run,testkit}/**", "!$test"]
          deny: [{pkg: github.com/kubewedge/wedge/infra/}]
        # The guest programs are built from these two folders alone.
        guest-programs:
          files: ["**/internal/{guest,protocol}/**", "!$test"]
          deny:
            - pkg: github.com/kubewedge/wedge/internal/base
            - pkg: github.com/kubewedge/wedge/internal/kube
    errorlint:
      comparison: false
      errorf: false
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
