# Put your own status service in place of status.example.com.
# Once the agent has answered, a reply in the thread continues it.
name: Triage Alert
description: Looks into an alert, and restarts the service at fault if that would help.
tags: [alert, incident]
examples: [look into this alert]
owner: admins
risk: read  # starting it is harmless: each call that the agent chooses is gated by itself

inputs:
  - name: alert
    description: The text of the alert

steps:
  - id: triage
    name: Triage the alert
    action: ai.agent
    with:
      systemPrompt: You are a careful engineer on call. Check before you act, and restart at most one service.
      goal: "Find the cause of this alert, and mend it if a restart would: {{ inputs.alert }}"
      maxSteps: 8
      tools:
        # What is under set is fixed and hidden from the model. A GET runs at once.
        - tool: http
          description: Lists every service with its health and recent errors.
          set: {method: GET, url: "http://status.example.com/services"}
          omit: [query, headers, json, body]
        # A POST is destructive, so the run waits for an approver, who sees the exact arguments.
        - tool: http
          description: 'Restarts a service. Give json as {"service": NAME}.'
          set: {method: POST, url: "http://status.example.com/restart"}
          omit: [query, headers, body]
      structuredOutput:
        - {name: severity, description: "low, medium or high", required: true}

report: "Severity {{ steps.triage.output.structuredOutput.severity }}. {{ steps.triage.output.result }}"
