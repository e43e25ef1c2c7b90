version: "2"

run:
  allow-parallel-runners: true

linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      # ST1005: many errors here are whole sentences, because people read them in chat.
      checks: [all, -ST1005]
    depguard:
      # Imports point down: cmd, bot, agent, conversation, hub, guardrails, store.
      rules:
        product:
          files: ["!$test", "!**/testutil/**"]
          deny: [{pkg: hubbub/testutil}]
        bot:
          files: ["**/bot/**", "!$test"]
          deny: [{pkg: hubbub/cmd}]
        agent:
          files: ["**/agent/**", "!$test"]
          deny: [{pkg: hubbub/cmd}, {pkg: hubbub/bot}]
        conversation:
          files: ["**/conversation/**", "!$test"]
          deny: [{pkg: hubbub/cmd}, {pkg: hubbub/bot}, {pkg: hubbub/agent}]
        hub:
          files: ["${base-path}/hub/**", "!$test"]
          deny: [{pkg: hubbub/cmd}, {pkg: hubbub/bot}, {pkg: hubbub/agent}, {pkg: hubbub/conversation}]
        guardrails:
          files: ["**/guardrails/**", "!$test"]
          deny: [{pkg: hubbub/cmd}, {pkg: hubbub/bot}, {pkg: hubbub/agent}, {pkg: hubbub/conversation}, {pkg: hubbub/hub}, {pkg: hubbub/store}]
        store:
          files: ["**/store/**", "!$test"]
          deny: [{pkg: hubbub/cmd}, {pkg: hubbub/bot}, {pkg: hubbub/agent}, {pkg: hubbub/conversation}, {pkg: hubbub/hub}, {pkg: hubbub/guardrails}]
        slack-stays-in-its-adapter:
          files: ["!**/bot/slack/**", "!**/testutil/**"]
          deny: [{pkg: github.com/slack-go/slack}]
        model-vendors-stay-in-their-adapters:
          files: ["!**/agent/llm/*/**"]
          deny: [{pkg: github.com/anthropics}, {pkg: github.com/openai}, {pkg: github.com/tmc/langchaingo}]
        databases-stay-in-their-stores:
          files: ["!**/store/*/**", "!**/testutil/**"]
          deny: [{pkg: github.com/jackc/pgx}, {pkg: github.com/riverqueue}, {pkg: go.etcd.io/bbolt}]

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]
