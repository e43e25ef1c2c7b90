# psql finds the database and its password under [billing] in ~/.pg_service.conf.
name: Report Cloud Costs
description: Adds up a month's cloud costs by team, and sends them to finance as a CSV.
workspace: reports
examples: [send the cloud cost report]
owner: dan
allow: [platform]
risk: write

schedule:
  cron: "0 9 1 * *"
  channel: slack:C0OPS
  inputs: {month: last month}  # read anew each time

inputs:
  - {name: month, type: month, description: The month to report on}

confirm: for {{ inputs.month }} and email it to finance@example.com

steps:
  - id: query
    name: Add up the costs
    idempotent: true
    action: shell
    with:
      command: [psql, service=billing, --csv, -v, ON_ERROR_STOP=1, -v, "month={{ inputs.month }}",
        -o, &csv "{{ run.dir }}/costs-{{ inputs.month }}.csv"]
      stdin: SELECT team, sum(amount) AS cost FROM costs WHERE to_char(day, 'YYYY-MM') = :'month' GROUP BY 1 ORDER BY 2 DESC;

  - id: send
    name: Email it to finance
    retryOnFailure: true
    action: email.send
    with:
      connection: mail
      to: finance@example.com
      subject: Cloud costs for {{ inputs.month }}
      body: The costs of each team are attached.
      files: [*csv]

  - id: post
    name: Attach it here
    action: chat.post
    with: {text: "The cloud costs for {{ inputs.month }}, by team.", files: [*csv]}

report: The report was emailed to finance@example.com.
