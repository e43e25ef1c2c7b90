# Starts a GitLab pipeline and follows it, across restarts of hubbub too. 42 is the project's id.
name: CI Pipeline
description: Runs the CI pipeline for a branch, and says how it ended.
workspace: ci
examples: [run the CI pipeline]
owner: dan
allow: [platform]
risk: write

inputs:
  - {name: branch, pattern: '[\w./-]+', default: main, description: The branch to build}

steps:
  - id: start
    name: Start the pipeline
    action: http
    with:
      method: POST
      url: https://gitlab.example.com/api/v4/projects/42/pipeline
      headers: &auth {Authorization: "Bearer {{ secrets.GITLAB_TOKEN }}"}
      json: {ref: "{{ inputs.branch }}"}

  - id: follow
    name: Follow the pipeline
    idempotent: true
    retryOnFailure: true
    action: http
    with:
      url: https://gitlab.example.com/api/v4/projects/42/pipelines/{{ steps.start.output.json.id }}
      headers: *auth
    until: output.json.status in ["success", "failed", "canceled", "skipped"]
    every: 30s
    timeoutSeconds: 3600
    progress: The pipeline is {{ output.json.status }}.

  - id: verdict
    name: Check the result
    if: steps.follow.output.json.status != "success"
    action: fail
    with: {message: "The pipeline ended as {{ steps.follow.output.json.status }}: {{ steps.start.output.json.web_url }}"}

finally:
  # After Stop or a time-out, the pipeline would go on with nobody watching.
  - id: cancel
    name: Cancel the pipeline
    if: steps.start.status == "completed" && steps.follow.status != "completed"
    idempotent: true
    retryOnFailure: true
    action: http
    with:
      method: POST
      url: https://gitlab.example.com/api/v4/projects/42/pipelines/{{ steps.start.output.json.id }}/cancel
      headers: *auth

report: "The pipeline for {{ inputs.branch }} passed: {{ steps.start.output.json.web_url }}"
