# A platform team's config: hubbub check --config examples/operations/hubbub.yaml
#
# Every value is a placeholder. Real tokens come from the environment, as in botToken: ${SLACK_BOT_TOKEN}.

timezone: Europe/Berlin

slack:
  botToken: xoxb-placeholder
  appToken: xapp-placeholder

secrets:
  GITLAB_TOKEN: placeholder-gitlab-token
  DIRECTORY_TOKEN: placeholder-directory-token
  ALERTMANAGER_KEY: placeholder-alertmanager-key

people:
  ana: {email: ana@example.com}
  ben: {email: ben@example.com}
  cy: {email: cy@example.com}
  dan: {email: dan@example.com}

groups:
  admins: [ben, cy]
  platform: [ana, ben, cy, dan]  # or your Slack user group, as "slack:@platform"

connections:
  mail: {type: smtp, host: smtp.example.com, tls: starttls, from: hubbub@example.com}

policies:
  infra:
    appliesTo: {workspaces: [infra]}
    maxWaitSeconds: 14400  # an approval that nobody gives lapses after four hours, and frees its lock
