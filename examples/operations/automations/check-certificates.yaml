# Runs every night, and says nothing while all is well. Asked in chat, it always answers.
name: Check Certificates
description: Checks that our TLS certificates are good for two more weeks.
workspace: monitoring
examples: [are any certificates about to expire]
owner: dan  # the schedule acts as the owner
risk: read

schedule: {cron: "0 3 * * *", channel: "slack:C0OPS", notify: failure}

steps:
  - id: check
    name: Check each certificate
    forEach: [www.example.com, api.example.com]  # it stops at the first that fails
    timeoutSeconds: 30
    action: shell
    with:
      run: |
        openssl s_client -connect "$HOST:443" -servername "$HOST" </dev/null 2>/dev/null |
          openssl x509 -noout -checkend $((14 * 86400)) >/dev/null && exit
        echo "The certificate of $HOST expires within 14 days, or cannot be read." >&2
        exit 1
      env: {HOST: "{{ item }}"}

report: All {{ len(steps.check.output.items) }} certificates are good for two more weeks.
