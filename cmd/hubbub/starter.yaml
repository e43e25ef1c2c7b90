# hubbub's config. Paths are relative to this file, and ${NAME} reads the
# environment. Every section is optional. `hubbub check` finds any fault.

listen: 127.0.0.1:8080    # the REST API, and events from Slack (in HTTP mode) and Teams
store: data/hubbub.db # or postgres://…, for several nodes
automations: automations  # a folder of automation files, read again when they change
# timezone: Europe/Berlin # for people whose chat account has none
# log: {format: json, level: info}
# metricsToken: ${METRICS_TOKEN}  # opens /metrics to Prometheus

# Create the app at api.slack.com/apps from `hubbub manifest slack`.
# slack:
#   botToken: ${SLACK_BOT_TOKEN}  # xoxb-…
#   appToken: ${SLACK_APP_TOKEN}  # xapp-…, for Socket Mode, which needs no public address

# Upload the package from `hubbub manifest teams`. Teams must be able to reach publicUrl.
# publicUrl: https://hubbub.example.com
# teams:
#   appId: ${TEAMS_APP_ID}
#   appPassword: ${TEAMS_APP_PASSWORD}
#   tenantId: ${TEAMS_TENANT_ID}

# Admins approve wherever an automation names nobody else. Nobody approves their
# own request, so list two or more: emails, slack:USER-ID or slack:@usergroup.
groups:
  admins: []

# People need listing only for an API token, or to tie accounts together.
# people:
#   dana: {email: dana@example.com, token: "${DANA_TOKEN}"}
#   ci: {token: "${CI_TOKEN}", only: [restart-service]}

# Steps read these as {{ secrets.PAGER_KEY }}. They are masked wherever they show up.
# secrets:
#   PAGER_KEY: ${PAGER_KEY}

# hubbub needs no language model. With one, it follows looser wording and other languages.
# providers:
#   main: {type: compatible, baseUrl: "http://127.0.0.1:11434/v1"}  # or openai, or anthropic, with apiKey
# assistant: {provider: main, model: MODEL}

policies:
  default:
    destructiveApprovalMode: ask  # or deny, or allow
