version: 2
project_name: hubbub

builds:
  - main: ./cmd/hubbub
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files: [LICENSE, README*, CHANGELOG.md, docs/*]

nfpms:
  - formats: [deb]
    description: A chat-ops bot for Slack and Microsoft Teams
    maintainer: The hubbub authors
    license: Apache-2.0
    section: admin
    dependencies: [ca-certificates, passwd]
    contents:
      - {src: cmd/hubbub/packaging/hubbub.service, dst: /usr/lib/systemd/system/hubbub.service}
      - {src: LICENSE, dst: /usr/share/doc/hubbub/copyright}
      - {dst: /etc/hubbub, type: dir, file_info: {mode: 0750, group: hubbub}}
      - {dst: /etc/hubbub/automations, type: dir}
      - {src: cmd/hubbub/packaging/hubbub.yaml, dst: /etc/hubbub/hubbub.yaml, type: config|noreplace}
      - {src: cmd/hubbub/packaging/env, dst: /etc/hubbub/env, type: config|noreplace, file_info: {mode: 0600}}
    scripts:
      preinstall: cmd/hubbub/packaging/preinstall.sh
      postinstall: cmd/hubbub/packaging/postinstall.sh
      preremove: cmd/hubbub/packaging/preremove.sh

release:
  disable: true # it builds into dist, and publishes nowhere

changelog:
  disable: true # it is written in CHANGELOG.md
