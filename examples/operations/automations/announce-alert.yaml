# In alertmanager.yml, give a receiver:
#
#   webhook_configs:
#     - url: https://hubbub.example.com/hooks/announce-alert
#       http_config: {authorization: {credentials_file: /etc/alertmanager/hubbub-key}}
name: Announce Alert
description: Opens a thread for a group of alerts, and says there when it changes or is resolved.
workspace: monitoring
owner: dan  # the webhook acts as the owner
allow: [platform]
risk: read

webhook:
  secret: ALERTMANAGER_KEY
  channel: slack:C0OPS
  threadKey: "{{ body.groupKey }}"  # the same for all news of one group
  inputs:
    status: "{{ body.status }}"
    alert: '{{ body.commonLabels.alertname ?? "A group of alerts" }}'
    summary: '{{ body.commonAnnotations.summary ?? "It has no summary." }}'

inputs:
  - {name: status, type: choice, options: [firing, resolved], description: The state of the group}
  - {name: alert, description: The name of the alert}
  - {name: summary, description: What is wrong}

steps:
  # The first thing that whoever is on call would look up.
  - id: down
    name: Ask Prometheus what is down
    if: inputs.status == "firing"
    continueOnFailure: true  # the alert must get through without it
    timeoutSeconds: 5
    action: http
    with: {url: "https://prometheus.example.com/api/v1/query", query: {query: up == 0}}

report: >-
  {{ inputs.alert }} is {{ inputs.status }}. {{ inputs.summary }}
  {{ steps.down.status == "completed" ? "Targets down: " + string(len(steps.down.output.json.data.result)) + "." : "" }}
