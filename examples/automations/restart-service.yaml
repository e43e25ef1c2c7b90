# Nothing runs until someone else has approved it.
name: Restart Service
description: Stops a service and starts it again. The services are stand-ins, each just a file in _scratch.
tags: [service, restart]
examples: [bounce search, reboot the mailer]
owner: admins
risk: destructive  # one of the admins must approve, and never their own request

inputs:
  - name: service
    type: choice  # no other value can reach the steps
    options: [checkout, search, mailer]
    description: The service to restart

steps:
  - id: stop
    name: Stop the service
    action: shell
    with:
      env: {SERVICE: "{{ inputs.service }}"}
      # A script starts in this file's folder.
      run: mkdir -p _scratch/services && echo stopped > "_scratch/services/$SERVICE"

  - id: start
    name: Start it again
    action: shell
    idempotent: true  # safe to repeat, so hubbub does that by itself after a crash
    with:
      env: {SERVICE: "{{ inputs.service }}"}
      run: echo "running since $(date +%H:%M:%S)" > "_scratch/services/$SERVICE"

  - id: health
    name: Check its health
    action: shell
    with:
      # command is a list of arguments, with no shell, so values are safe in it.
      command: [grep, ^running, "_scratch/services/{{ inputs.service }}"]

report: The {{ inputs.service }} service was restarted, and has been {{ steps.health.output.stdout }}.
