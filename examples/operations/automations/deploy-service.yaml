# Deploys of one service take turns. One that fails puts back the image that was running.
name: Deploy Service
description: Deploys a version of a service to production, and rolls back if it does not become ready.
workspace: infra
examples: [ship a release to production]
owner: dan
allow: [platform]
risk: destructive
lock: deploy-{{ inputs.service }}

inputs:
  - {name: service, type: choice, options: [checkout, search], description: The service to deploy}
  - {name: version, pattern: 'v\d+\.\d+\.\d+', description: "The version, such as v1.4.2"}

steps:
  - id: before
    name: Note what is running
    idempotent: true
    action: shell
    with:
      command: [kubectl, -n, production, get, "deployment/{{ inputs.service }}", -o, "jsonpath={.spec.template.spec.containers[0].image}"]

  - id: deploy
    name: Roll out the new version
    idempotent: true
    action: shell
    with:
      run: &rollout |
        set -e
        kubectl -n production set image "deployment/$SERVICE" "$SERVICE=$IMAGE"
        kubectl -n production rollout status "deployment/$SERVICE" --timeout=5m
      env: {SERVICE: "{{ inputs.service }}", IMAGE: "registry.example.com/{{ inputs.service }}:{{ inputs.version }}"}

# Stop leaves things as they are. To roll back then too, use finally, with run.status != "completed".
onFailure:
  - id: rollback
    name: Roll back
    if: steps.before.status == "completed"
    idempotent: true
    action: shell
    with:
      run: *rollout
      env: {SERVICE: "{{ inputs.service }}", IMAGE: "{{ steps.before.output.stdout }}"}

report: "{{ inputs.service }} {{ inputs.version }} is live."
