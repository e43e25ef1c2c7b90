# The choices come from the cluster, so nobody can name a deployment that is not there.
name: Restart Deployment
description: Restarts the pods of one Kubernetes deployment, and waits until they are ready.
workspace: infra
examples: [restart a deployment]
owner: dan
allow: [platform]
risk: write
approval: {when: inputs.namespace == "production"}

inputs:
  - {name: namespace, type: choice, options: [staging, production], description: The namespace}
  - name: deployment
    type: choice
    description: The deployment to restart
    optionsFrom:  # runs before anyone confirms, so it must only read
      action: shell
      with:
        command: [kubectl, -n, "{{ inputs.namespace }}", get, deployments, --no-headers, -o, "custom-columns=:metadata.name"]

steps:
  - id: restart
    name: Restart the pods
    action: shell
    with:
      command: [kubectl, -n, "{{ inputs.namespace }}", rollout, restart, "deployment/{{ inputs.deployment }}"]

  - id: ready
    name: Wait until they are ready
    idempotent: true
    action: shell
    with:
      command: [kubectl, -n, "{{ inputs.namespace }}", rollout, status, "deployment/{{ inputs.deployment }}", --timeout=5m]

report: Restarted {{ inputs.deployment }} in {{ inputs.namespace }}, and its pods are ready.
